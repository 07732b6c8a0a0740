import pytest

from harness.commands import run
from harness.librdkafka import Librdkafka
from harness.proxy import BINARY


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """The image's files, put together by the Dockerfile's script from the binary under test."""
    root = tmp_path_factory.mktemp("image")
    run("docker/assemble-root", BINARY, root)
    return root


@pytest.fixture
def direct(kafka):
    """Goes round the proxy, to see what really happened."""
    return Librdkafka(kafka.bootstrap)
