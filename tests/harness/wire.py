"""One end of a Kafka connection, for tests that need control over every byte."""

import contextlib
import itertools
import os
import select
import socket
import ssl
import struct

from harness import messages
from harness.messages import Api
from harness.waiting import PATIENCE


class Wire:
    """Either end of a connection. A read that meets the end of the stream raises EOFError."""

    def __init__(self, connected: socket.socket):
        self.socket = connected
        self.socket.settimeout(PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        self.close()

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def read(self, count: int) -> bytes:
        parts, missing = [], count
        while missing:
            parts.append(self._some(min(missing, 1 << 18)))
            if not parts[-1]:
                raise EOFError(f"closed after {count - missing} of {count} bytes")
            missing -= len(parts[-1])
        return b"".join(parts)

    def read_frame(self) -> bytes:
        prefix = self.read(4)
        return prefix + self.read(int.from_bytes(prefix))

    def read_to_end(self) -> bytes:
        """What arrives until the peer closes or resets."""
        return b"".join(iter(lambda: self._some(1 << 18), b""))

    def _some(self, limit: int) -> bytes:
        try:
            return self.socket.recv(limit)
        except (ConnectionError, ssl.SSLEOFError):
            return b""

    def readable(self, within: float = 0) -> bool:
        poller = select.poll()
        poller.register(self.socket, select.POLLIN)
        return bool(poller.poll(within * 1000))

    def half_close(self) -> None:
        self.socket.shutdown(socket.SHUT_WR)

    def reset(self) -> None:
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def interrupt(self) -> None:
        """Ends the connection, and wakes a thread that is blocked on it."""
        with contextlib.suppress(OSError):
            socket.socket.shutdown(self.socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self.socket.close()


class Client(Wire):
    """A connection to a loopback port. `preamble` is sent first, before any TLS handshake.

    A `narrow` one gets little buffering from the kernel, so that it soon pushes back.
    `receive_buffer` sets only its SO_RCVBUF.
    """

    def __init__(
        self,
        port: int,
        *,
        host: str = "127.0.0.1",
        client_id: str | None = "test",
        tls: ssl.SSLContext | None = None,
        server_name: str = "localhost",
        preamble: bytes = b"",
        narrow: bool = False,
        receive_buffer: int | None = None,
    ):
        super().__init__(socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET))
        if narrow:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        try:
            self.socket.connect((host, port))
        except OSError:
            self.close()
            raise
        self.client_id = client_id
        self._correlation_ids = itertools.count(1)
        if preamble:
            self.send(preamble)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=server_name)

    def call(self, api: int, version: int, correlation_id: int | None = None, **fields):
        """Sends a request and returns its decoded response."""
        if correlation_id is None:
            correlation_id = next(self._correlation_ids)
        self.send(messages.request(api, version, correlation_id, self.client_id, **fields))
        return self.receive(api, version, correlation_id)

    def receive(self, api: int, version: int, correlation_id: int = 1):
        frame = self.read_frame()
        assert messages.correlation_id_of(frame) == correlation_id
        return messages.parse_response(api, version, frame)

    def ping(self) -> None:
        """One round trip that the proxy has no reason to look into."""
        assert self.call(Api.Heartbeat, 0).error_code == 0

    def log_in(self, user: str, password: str) -> int:
        """SASL PLAIN under handshake v1. Returns the error code."""
        assert self.call(Api.SaslHandshake, 1, mechanism="PLAIN").error_code == 0
        token = f"\0{user}\0{password}".encode()
        return self.call(Api.SaslAuthenticate, 2, auth_bytes=token).error_code


def flood(*wires: Wire, limit: int) -> list[int]:
    """Sends zeros until no peer takes more, up to `limit` each. Returns the counts sent."""
    zeros = memoryview(bytes(1 << 18))
    sent = {wire.socket.fileno(): 0 for wire in wires}
    poller = select.poll()
    for descriptor in sent:
        poller.register(descriptor, select.POLLOUT)
    while ready := poller.poll(100):
        for descriptor, _ in ready:
            sent[descriptor] += os.write(descriptor, zeros[: limit - sent[descriptor]])
            if sent[descriptor] == limit:
                poller.unregister(descriptor)
    return list(sent.values())
