"""The manifests' probes, in the networks and behind the load balancers that pods meet."""

import pytest

from harness.commands import run
from harness.kubernetes import Pod, render, sidecar_example
from harness.ports import free_ports
from harness.proxy import Proxy
from harness.sandbox import Network, haproxy
from harness.waiting import wait_until
from harness.wire import Client

GET = "import sys, http.client as h; c = h.HTTPConnection(sys.argv[1]); c.request('GET', '/livez')"


@pytest.mark.parametrize("sysctl", ["bindv6only", "conf/all/disable_ipv6"])
@pytest.mark.parametrize("kind", ["gateway", "sidecar"])
def test_a_pod_answers_in_each_family_that_it_has(image, kafka, kind, sysctl):
    chart = render({"bootstrapServers": ["kafka:9092"]})
    manifests = chart if kind == "gateway" else sidecar_example()
    port, _ = manifests.probe("liveness")
    with Network(kafka, [port]) as network:
        run(*network.enter, "sh", "-c", f"echo 1 >/proc/sys/net/ipv6/{sysctl}")
        assert Pod(manifests, network, image, secrets={}).passes("liveness")
        if sysctl == "bindv6only":
            script = f"{GET}; print(c.getresponse().status)"
            assert run(*network.enter, "python3", "-c", script, f"[::1]:{port}") == "200\n"


def test_a_load_balancer_that_sends_proxy_headers_sees_a_replica_as_ready(kafka):
    port, statistics_port = free_ports(2)
    settings = {"bootstrap.servers": kafka.bootstrap, "listener.proxy.protocol.enable": True}
    with Proxy(settings) as proxy:
        check = f"check port {proxy.admin_port} check-send-proxy inter 50"
        lines = ["listen kafka", f"bind 127.0.0.1:{port}", "option httpchk GET /readyz"]
        lines.append(f"server replica {proxy.bootstrap} send-proxy-v2 {check}")
        lines += ["global", f"stats socket 127.0.0.1:{statistics_port}"]

        def last_check_passed() -> bool:
            with Client(statistics_port, preamble=b"show stat\n") as statistics:
                return b",L7OK,200," in statistics.read_to_end()

        with haproxy(lines):
            wait_until(last_check_passed, "HAProxy's health check to pass")
