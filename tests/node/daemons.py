"""The programs of a one-node Kubernetes cluster. They end with the namespaces of `isolate`."""

import json
import subprocess
from pathlib import Path

from harness.certificates import CertificateAuthority
from harness.commands import run
from harness.waiting import wait_until

ADDRESS = "10.200.0.1"  # `isolate` gives the node this address
ZONE = "zone-a"
FOLDER = Path("/var/lib/node")
KUBECONFIG = FOLDER / "kubeconfig"
LOGS = Path("/var/log")
_PODS, _SERVICES = "10.201.0.0/24", "10.202.0.0/24"
_VOLUME_PLUGINS = FOLDER / "volume-plugins"  # the default would be created under /usr
_RUNTIME = "/run/containerd/containerd.sock"

_CONTAINERD = f"""
version = 2
[plugins."io.containerd.internal.v1.opt"]
  path = "{FOLDER}/opt"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "docker.io/library/pause:test"
  restrict_oom_score_adj = true
  disable_hugetlb_controller = true
  disable_apparmor = true
  cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{FOLDER}/cni" }}
"""

# bN.NAME.test leads to the Service NAME, as a wildcard record would for routing by SNI.
_COREDNS = rf"""
. {{
  bind {ADDRESS}
  template IN ANY test {{
    match ^b\d+\.(?P<service>[a-z0-9-]+)\.test\.$
    answer "{{{{ .Name }}}} 5 IN CNAME {{{{ .Group.service }}}}.default.svc.cluster.local."
  }}
  kubernetes cluster.local {{
    kubeconfig {KUBECONFIG}
  }}
}}
"""

_started: dict[str, subprocess.Popen] = {}


def _write(name: str, content: str | dict) -> Path:
    path = FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, default=str))
    return path


def _start(program: str, options: dict) -> None:
    command = [program, *(f"--{key}={value}" for key, value in options.items())]
    with (LOGS / f"{program}.log").open("w") as log:
        _started[program] = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=FOLDER
        )


def _wait_for(*command: str) -> None:
    def succeeds() -> bool:
        for program, process in _started.items():
            if process.poll() is not None:
                log = (LOGS / f"{program}.log").read_text()
                raise RuntimeError(f"{program} exited:\n{log[-3000:]}")
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    wait_until(succeeds, " ".join(command), 300)


def start_control_plane() -> None:
    authority = CertificateAuthority(FOLDER / "authority")
    server, admin = authority.server(ADDRESS), authority.client("/O=system:masters/CN=admin")
    cluster = {"server": f"https://{ADDRESS}:6443", "certificate-authority": authority.certificate}
    user = {"client-certificate": admin.certificate, "client-key": admin.key}
    access = {
        "clusters": [{"name": "node", "cluster": cluster}],
        "users": [{"name": "node", "user": user}],
        "contexts": [{"name": "node", "context": {"cluster": "node", "user": "node"}}],
        "current-context": "node",
    }
    _write(KUBECONFIG.name, access).chmod(0o600)
    _start("etcd", {"log-level": "error", "unsafe-no-fsync": "true"})
    _start(
        "kube-apiserver",
        {
            "etcd-servers": "http://127.0.0.1:2379",
            "advertise-address": ADDRESS,
            "tls-cert-file": server.certificate,
            "tls-private-key-file": server.key,
            "client-ca-file": authority.certificate,
            "service-account-issuer": "node",
            "service-account-key-file": server.certificate,
            "service-account-signing-key-file": server.key,
            "service-cluster-ip-range": _SERVICES,
            "kubelet-preferred-address-types": "InternalIP",
            "feature-gates": "MutatingAdmissionPolicy=true,PodTopologyLabelsAdmission=true",
            "runtime-config": "admissionregistration.k8s.io/v1beta1=true",
        },
    )
    _wait_for("kubectl", "get", "--raw=/readyz")
    alone = {"kubeconfig": KUBECONFIG, "leader-elect": "false", "secure-port": 0}
    files = {"root-ca-file": authority.certificate, "flex-volume-plugin-dir": _VOLUME_PLUGINS}
    _start("kube-controller-manager", alone | files)
    _start("kube-scheduler", alone)


def start_runtime() -> None:
    addresses = {"type": "host-local", "subnet": _PODS, "routes": [{"dst": "0.0.0.0/0"}]}
    plugins = [{"type": "ptp", "ipam": addresses}]
    _write("cni/pods.conflist", {"cniVersion": "0.4.0", "name": "pods", "plugins": plugins})
    _start("containerd", {"config": _write("containerd.toml", _CONTAINERD)})
    _wait_for("ctr", "version")


def start_node() -> None:
    kubelet = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": f"unix://{_RUNTIME}",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "clusterDNS": [ADDRESS],
        "clusterDomain": "cluster.local",
        "cgroupDriver": "cgroupfs",
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "makeIPTablesUtilChains": False,
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"memory.available": "100Mi"},
        # How soon a changed ConfigMap reaches a pod. The default is a minute.
        "syncFrequency": "5s",
    }
    _start(
        "kubelet",
        {
            "config": _write("kubelet.json", kubelet),
            "kubeconfig": KUBECONFIG,
            "node-ip": ADDRESS,
            "node-labels": f"topology.kubernetes.io/zone={ZONE}",
            "volume-plugin-dir": _VOLUME_PLUGINS,
        },
    )
    _start(
        "kube-proxy",
        {
            "kubeconfig": KUBECONFIG,
            "proxy-mode": "nftables",
            # Otherwise it changes settings of the whole machine.
            "oom-score-adj": 0,
            "conntrack-max-per-core": 0,
            "conntrack-tcp-timeout-established": 0,
            "conntrack-tcp-timeout-close-wait": 0,
        },
    )
    _start("coredns", {"conf": _write("Corefile", _COREDNS)})
    _wait_for("kubectl", "wait", "--for=condition=Ready", "node/node")
    _wait_for("kubectl", "get", "serviceaccount", "default")
    run("kubectl", "label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
