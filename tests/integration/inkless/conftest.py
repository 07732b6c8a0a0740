"""Tests here reach the stand-in only over the wire, so their steps also suit a real Inkless."""

import contextlib

import pytest

from harness.inkless import inkless_cluster
from harness.inkless_admin import Admin
from harness.proxy import Proxy


class Cluster:
    def __init__(self, stack: contextlib.ExitStack, port: int):
        self._stack = stack
        self.bootstrap = {"bootstrap.servers": f"127.0.0.1:{port}"}
        self.direct = stack.enter_context(Admin(port))
        self.proxy: Proxy | None = None

    def through(self, settings: dict) -> Admin:
        """Starts a proxy, and connects to it."""
        quick = {"num.network.threads": 1, "drain.timeout.ms": 50}
        self.proxy = self._stack.enter_context(Proxy(self.bootstrap | quick | settings))
        return self._stack.enter_context(Admin(self.proxy.port))


@pytest.fixture
def inkless():
    """Starts a cluster in one of the modes."""
    with contextlib.ExitStack() as stack:
        yield lambda mode, **options: Cluster(
            stack, stack.enter_context(inkless_cluster(mode, **options))
        )
