"""The example for one application, and the chart with every option."""

import os
import re

import pytest

from harness.kubernetes import SIDECAR_EXAMPLE, Manifests, every_option, render, sidecar_example
from node import cluster
from node.cluster import SEND, TIERED, create, kubectl

pytestmark = pytest.mark.timeout(900)


def example_with_login() -> str:
    """Uncomments the lines that the example says to, for brokers that have no TLS."""
    text = re.sub(r"# (upstream\.\S+=|- \{name: login)", r"\1", SIDECAR_EXAMPLE.read_text())
    return text.replace("SASL_SSL", "SASL_PLAINTEXT").replace("=my-application", "=admin")


@pytest.mark.parametrize("brokers", ["KAFKA", "KAFKA_SASL"])
def test_the_example_serves_its_application(brokers, direct, name):
    text = example_with_login() if brokers == "KAFKA_SASL" else SIDECAR_EXAMPLE.read_text()
    text = text.replace("kafka:9092", os.environ[brokers])
    text = text.replace("image: my-application", "image: application:test")
    cluster.create_login(name)
    for resource in Manifests(text.replace("my-application", name)):
        if resource["kind"] == "Deployment":
            (application,) = resource["spec"]["template"]["spec"]["containers"]
            application["command"] = ["sh", "-c", "trap exit TERM; sleep 999 & wait"]
        create(resource, "--warnings-as-errors")
    cluster.ready_pods(f"app.kubernetes.io/name={name}", 1)

    in_pod = ["exec", f"deployment/{name}", "-c", "application", "--"]
    kubectl(*in_pod, "sh", "-c", f"echo a | {SEND} {name}")
    assert direct.configs(name) == TIERED
    assert direct.consume(name, 1) == ["a"]
    kubectl("delete", "deployment", name)


def test_the_api_server_takes_every_option(release):
    """The pods never start, because their Secrets do not exist."""
    values = every_option()
    del values["serviceMonitor"]
    notes = cluster.upgrade(release, values, "--no-hooks", "--wait=hookOnly")
    assert f"bootstrap.servers={release}.default.svc:9092" in notes


def test_the_pods_are_admitted_as_restricted():
    for manifests in (sidecar_example(), render(every_option())):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}}
        pod["spec"] = manifests.template["spec"]
        create(pod, "--dry-run=server", "--warnings-as-errors")
        del manifests.container["securityContext"]
        assert "violates PodSecurity" in cluster.refusal_of(pod)
