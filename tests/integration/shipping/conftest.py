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


@pytest.fixture
def every_option():
    """Values that make the chart render all that it can."""
    peers = [{"namespaceSelector": {"matchLabels": {"team": "orders"}}}]
    return {
        "bootstrapServers": ["kafka-1:9093", "kafka-2:9093"],
        "brokerIds": "1-3, 1000000",
        "image": {"pullSecrets": ["pull"]},
        "service": {"type": "LoadBalancer", "loadBalancerSourceRanges": ["10.0.0.0/8"]},
        "tls": {use: {"secretName": "pem"} for use in ("listener", "upstreamCa", "upstreamClient")},
        "upstreamLogin": {"secretName": "login"},
        "secrets": ["oauth.client"],
        "env": [{"name": "AWS_REGION", "value": "eu-west-1"}],
        "envFrom": [{"secretRef": {"name": "aws"}}],
        "profile": "{}",
        "serviceAccountName": "default",
        "injection": {"enabled": True, "secrets": ["ca"]},
        "test": {"secrets": ["ca"]},
        "podLabels": {"team": "platform"},
        "podAnnotations": {"note": "1"},
        "nodeSelector": {"pool": "edge"},
        "tolerations": [{"key": "edge", "operator": "Exists"}],
        "priorityClassName": "system-cluster-critical",
        "networkPolicy": {"enabled": True, "clients": peers, "monitors": [{"podSelector": {}}]},
        "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
    }
