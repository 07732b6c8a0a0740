"""The manifests against a real Kubernetes API server. It has no nodes, so no pod ever runs."""

import json
import subprocess

import pytest

from harness.cache import CACHE
from harness.commands import HELM, run, running
from harness.kubernetes import CHART, render, sidecar_example
from harness.ports import free_ports
from harness.waiting import wait_until

pytestmark = [pytest.mark.release, pytest.mark.timeout(900)]

TOOLS = CACHE / "conda-kubernetes/bin"


@pytest.fixture(scope="module")
def kubeconfig(authority, tmp_path_factory):
    """For an administrator whose namespace enforces the restricted Pod Security Standard."""
    run("bash", "-ec", "source tools/setup.sh; need_kubernetes", timeout=None)
    folder = tmp_path_factory.mktemp("kubernetes")
    port, *others = free_ports(3)
    store, peer = (f"http://127.0.0.1:{other}" for other in others)
    server, admin = authority.server(), authority.client("/O=system:masters/CN=admin")
    etcd = [TOOLS / "etcd", f"--listen-client-urls={store}", f"--advertise-client-urls={store}"]
    etcd += [f"--listen-peer-urls={peer}", "--log-level=error"]
    options = {
        "etcd-servers": store,
        "bind-address": "127.0.0.1",
        "advertise-address": "127.0.0.1",
        "endpoint-reconciler-type": "none",
        "secure-port": port,
        "tls-cert-file": server.certificate,
        "tls-private-key-file": server.key,
        "client-ca-file": authority.certificate,
        "service-account-issuer": "test",
        "service-account-key-file": server.certificate,
        "service-account-signing-key-file": server.key,
        "service-cluster-ip-range": "10.96.0.0/24",
    }
    api = [TOOLS / "kube-apiserver", *(f"--{key}={value}" for key, value in options.items())]
    cluster = {
        "server": f"https://127.0.0.1:{port}",
        "certificate-authority": authority.certificate,
    }
    user = {"client-certificate": admin.certificate, "client-key": admin.key}
    content = {
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": user}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    path = folder / "kubeconfig"
    path.write_text(json.dumps(content, default=str))
    kubectl = [TOOLS / "kubectl", "--kubeconfig", path]
    restrict = ["label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted"]
    with running(*etcd, cwd=folder), running(*api, cwd=folder) as process:

        def ready() -> bool:
            assert process.poll() is None, "the API server exited"
            return subprocess.call([*kubectl, *restrict], stderr=subprocess.DEVNULL) == 0

        wait_until(ready, "the API server", 120)
        run(*kubectl, "create", "serviceaccount", "default")
        yield path


def create(kubeconfig, resource: dict, **options) -> str:
    kubectl = [TOOLS / "kubectl", "--kubeconfig", kubeconfig]
    command = ["create", "--dry-run=server", "--warnings-as-errors", "--filename", "-"]
    return run(*kubectl, *command, input=json.dumps(resource), **options)


def test_the_chart_installs_and_upgrades(kubeconfig, every_option):
    del every_option["serviceMonitor"], every_option["injection"]
    helm = [HELM, "--kubeconfig", kubeconfig, "upgrade", "--install", "gate", CHART, "--values=-"]
    for values in ({"bootstrapServers": ["kafka:9092"]}, every_option):
        notes = run(*helm, "--no-hooks", input=json.dumps(values))
        assert "bootstrap.servers=gate-topicgate.default.svc:9092" in notes


def test_the_pods_are_admitted_as_restricted(kubeconfig, every_option):
    for resource in sidecar_example():
        create(kubeconfig, resource)
    for manifests in (sidecar_example(), render(every_option)):
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}}
        pod["spec"] = manifests.template["spec"]
        create(kubeconfig, pod)
        del manifests.container["securityContext"]
        assert "violates PodSecurity" in create(kubeconfig, pod, succeeds=False)
