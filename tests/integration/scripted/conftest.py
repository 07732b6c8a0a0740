"""Fixtures for tests of the real binary between a raw client and a scripted broker."""

import contextlib
import functools
import os
import subprocess
from pathlib import Path

import pytest

from harness.proxy import BINARY, Proxy
from harness.scripted_broker import ScriptedBroker
from harness.specimens import echo, echoed
from harness.wire import Client


class Hosts:
    """The only names that the proxy can resolve. See preload/resolver.c."""

    def __init__(self, directory: Path):
        self.directory = directory
        self.set("localhost", "127.0.0.1")

    def set(self, name: str, addresses: str) -> None:
        draft = self.directory / "draft"
        draft.write_text(addresses)
        draft.replace(self.directory / name)

    def is_stalled(self, name: str) -> bool:
        return (self.directory / f"{name}.stalled").exists()


@pytest.fixture(scope="session")
def preload(tmp_path_factory):
    """Builds a library of preload/ and returns its path."""

    @functools.cache
    def build(name: str) -> str:
        library = tmp_path_factory.mktemp("preload") / f"{name}.so"
        source = Path(__file__).parent / "preload" / f"{name}.c"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        return str(library)

    return build


@pytest.fixture(scope="session")
def server_identity(authority):
    return authority.server("localhost", "127.0.0.1", "*.kafka.test")


@pytest.fixture
def stack():
    with contextlib.ExitStack() as opened:
        yield opened


@pytest.fixture
def hosts(tmp_path_factory) -> Hosts:
    return Hosts(tmp_path_factory.mktemp("hosts"))


@pytest.fixture
def broker(stack) -> ScriptedBroker:
    """Node 0, and the proxy's bootstrap server."""
    return stack.enter_context(ScriptedBroker())


@pytest.fixture
def add_broker(stack, broker):
    """Starts another node of the same cluster."""

    def add(node_id: int, **options) -> ScriptedBroker:
        options = {"tls": broker.tls, "users": broker.users} | options
        return stack.enter_context(ScriptedBroker(node_id, broker.state, **options))

    return add


@pytest.fixture
def binary(request) -> Path:
    """The sanitizer build that `./dev test` names, unless it would spoil the test."""
    if any(map(request.node.get_closest_marker, ("footprint", "heavy"))):
        return BINARY
    return Path(os.environ.get("SANITIZED_BINARY", BINARY)).resolve()


@pytest.fixture
def start(stack, broker, hosts, preload, binary):
    """Starts a proxy in front of `broker`. The test fails unless it exits cleanly at the end."""

    def start_proxy(settings: dict | None = None, env: dict | None = None, **options) -> Proxy:
        defaults = {
            "bootstrap.servers": broker.address,
            "num.network.threads": 2,
            "drain.timeout.ms": 50,
            "config.reload.interval.ms": 0,
            "upstream.probe.interval.ms": 600_000,
        }
        environment = {
            "LD_PRELOAD": preload("resolver"),
            "TEST_HOSTS": str(hosts.directory),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }
        options |= {"binary": binary, "env": environment | (env or {})}
        return stack.enter_context(Proxy(defaults | (settings or {}), **options))

    return start_proxy


@pytest.fixture
def connect(stack):
    """Connects to a proxy's bootstrap port, or to the port of a node."""

    def connect_client(proxy: Proxy, node_id: int | None = None, **options) -> Client:
        port = proxy.port if node_id is None else proxy.broker_port(node_id)
        return stack.enter_context(Client(port, **options))

    return connect_client


@pytest.fixture
def both_ends(broker, connect):
    """A client's connection through the proxy, and the broker's end of it."""

    def open_both(proxy: Proxy, **options):
        client = connect(proxy, **options)
        return client, broker.take_over(client)

    return open_both


@pytest.fixture
def in_pieces(both_ends):
    """A function that makes a proxy with one worker read each piece separately.

    The worker cannot finish a later round trip of a bystander without having seen the piece.
    """

    def sender(proxy: Proxy, **options):
        assert proxy.settings["num.network.threads"] == 1
        bystander, its_broker = both_ends(proxy, **options)
        asked = echo()

        def send(wire, *pieces: bytes) -> None:
            for piece in pieces:
                wire.send(piece)
                bystander.send(asked)
                its_broker.send(echoed(its_broker.read_frame()))
                bystander.read_frame()

        return send

    return sender
