"""These tests run on the node that `./dev kubernetes` starts, and nowhere else."""

import os

import pytest

from harness.librdkafka import Librdkafka
from node.cluster import helm, kubectl


@pytest.fixture
def direct():
    """Goes round the proxy, to see what really happened."""
    return Librdkafka(os.environ["KAFKA"])


@pytest.fixture
def release(name):
    """A name for a Helm release, which is uninstalled afterwards."""
    yield f"topicgate-{name}"
    # pytest shows this only for a test that fails.
    print(kubectl("events", "--types=Warning"))
    helm("uninstall", f"topicgate-{name}", "--ignore-not-found")
