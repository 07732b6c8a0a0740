"""Listening on [::], as the manifests do, whichever families the host has."""

import pytest

from harness.specimens import TIERING, create

EVERYWHERE = TIERING | {"advertised.host": "localhost"}


@pytest.mark.parametrize(("host", "shown"), [("127.0.0.1", "127.0.0.1"), ("::1", "[::1]")])
def test_each_family_is_served_and_named_as_itself(start, connect, host, shown):
    proxy = start(EVERYWHERE, host="[::]")
    client = connect(proxy, 0, host=host)
    create(client, "t")
    assert proxy.audit(1)[0]["client_address"] == f"{shown}:{client.socket.getsockname()[1]}"


def test_it_starts_on_a_kernel_without_ipv6(start, connect, preload):
    proxy = start(EVERYWHERE, host="[::]", env={"LD_PRELOAD": preload("no_ipv6")})
    connect(proxy, 0).ping()
    with pytest.raises(ConnectionRefusedError):
        connect(proxy, host="::1")
