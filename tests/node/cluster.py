"""kubectl, Helm and the workloads of these tests."""

import json
import os
import urllib.request
from pathlib import Path

from harness.commands import run
from harness.kafka_security import password_of
from harness.kubernetes import CHART
from harness.waiting import wait_until

PATIENCE = 300
INJECT = {"topicgate/inject": "true"}
TIERED = {"remote.storage.enable": "true", "local.retention.ms": "21600000"}
SEND = 'kcat -P -b "$KAFKA_BOOTSTRAP_SERVERS" -X enable.idempotence=true -t'


def kubectl(*arguments, **options) -> str:
    return run("kubectl", *arguments, timeout=PATIENCE + 30, **options)


def helm(*arguments, **options) -> str:
    return run("helm", *arguments, f"--timeout={PATIENCE}s", timeout=2 * PATIENCE, **options)


def upgrade(release: str, values: dict, *flags: str, chart: Path = CHART, **options) -> str:
    """Installs or upgrades, and waits for the pods."""
    values = {"bootstrapServers": os.environ["KAFKA"].split(","), "brokerIds": "1-3"} | values
    command = ["upgrade", "--install", release, chart, "--values=-", "--wait", *flags]
    return helm(*command, input=json.dumps(values), **options)


def create(resource: dict, *flags: str, **options) -> dict:
    command = ["create", "--filename=-", "--output=json", *flags]
    return json.loads(kubectl(*command, input=json.dumps(resource), **options))


def refusal_of(resource: dict) -> str:
    command = ["create", "--filename=-", "--dry-run=server"]
    return kubectl(*command, input=json.dumps(resource), succeeds=False)


def pods(selector: str) -> list[dict]:
    listed = kubectl("get", "pods", "--all-namespaces", "--selector", selector, "--output=json")
    return json.loads(listed)["items"]


def is_ready(pod: dict) -> bool:
    conditions = {each["type"]: each["status"] for each in pod["status"].get("conditions", [])}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


def ready_pods(selector: str, count: int) -> list[dict]:
    """Waits until there are `count` pods, all ready, and none that is on its way out."""

    def settled() -> list[dict]:
        found = pods(selector)
        return found if len(found) == count and all(map(is_ready, found)) else []

    return wait_until(settled, f"{count} ready pods of {selector}", PATIENCE)


def gateway_pods(release: str, count: int = 2) -> list[dict]:
    selector = f"app.kubernetes.io/name=topicgate,app.kubernetes.io/instance={release}"
    return ready_pods(selector, count)


def containers(found: list[dict]) -> set[str]:
    """The runtime's ids, which change when a container restarts or its pod is replaced."""
    return {
        status["containerID"]
        for pod in found
        for kind in ("initContainerStatuses", "containerStatuses")
        for status in pod["status"].get(kind, [])
    }


def metric(pod: dict, port: int, series: str) -> float:
    url = f"http://{pod['status']['podIP']}:{port}/metrics"
    with urllib.request.urlopen(url, timeout=PATIENCE) as page:
        lines = page.read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(series))


def container(name: str, script: str, **fields) -> dict:
    """Runs a shell script that can use kcat."""
    security = {
        "runAsNonRoot": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    spec = {"name": name, "image": "application:test", "command": ["sh", "-ec", script]}
    return spec | {"securityContext": security} | fields


def workload(kind: str, name: str, script: str, labels: dict = INJECT) -> dict:
    """A Deployment or a Job, whose pods have the label app=`name`."""
    pod = {"containers": [container("application", script)]}
    spec = {"template": {"metadata": {"labels": {"app": name} | labels}, "spec": pod}}
    if kind == "Job":
        pod["restartPolicy"], spec["backoffLimit"] = "Never", 0
    else:
        spec["selector"] = {"matchLabels": {"app": name}}
    version = "batch/v1" if kind == "Job" else "apps/v1"
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def create_login(secret: str) -> None:
    """The password of `admin`, for the brokers at $KAFKA_SASL."""
    password = f"--from-literal=password={password_of('admin')}"
    kubectl("create", "secret", "generic", secret, password)


def wait_for_job(name: str, namespace: str = "default") -> None:
    wait = ["wait", f"job/{name}", "--for=condition=Complete", f"--timeout={PATIENCE}s"]
    kubectl(*wait, "--namespace", namespace)
