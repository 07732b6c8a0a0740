"""The gateway's life under Helm: upgrades good and bad, a rollback, and the loss of a pod."""

import json
import os

import pytest

from harness.commands import run
from harness.librdkafka import Librdkafka
from harness.load import LibrdkafkaLoad
from harness.proxy import BINARY
from harness.waiting import wait_until
from node import cluster, images, released
from node.cluster import PATIENCE, gateway_pods, helm, kubectl, upgrade

pytestmark = pytest.mark.timeout(1500)

QUICK_DRAIN = {"drain": {"delayMs": 0, "graceMs": 0}, "replicas": 1}


def retention(milliseconds: object) -> dict:
    return {"policy": {"rules": ["keep"], "rules.keep.force.retention.ms": milliseconds}}


@pytest.fixture(scope="module")
def released_chart():
    images.load_archive(released.image())
    return released.source() / "docker/helm/topicgate"


@pytest.fixture(params=["port", "sni"])
def routing(request, release, authority):
    """Values that the released chart takes, a client's config, and values for `helm test`."""
    host = f"{release}.default.svc"
    client = {"bootstrap.servers": f"{host}:9092"}
    if request.param == "port":
        return {}, client, {}
    identity = authority.server(host, f"*.{release}.test")
    files = {"tls.crt": identity.certificate, "tls.key": identity.key}
    files["ca.crt"] = authority.certificate
    sources = (f"--from-file={key}={path}" for key, path in files.items())
    kubectl("create", "secret", "generic", release, *sources)
    values = {
        "routing": "sni",
        "advertised": {"brokerHostPattern": f"b{{id}}.{release}.test"},
        "tls": {"listener": {"secretName": release}},
    }
    client |= {"security.protocol": "SSL", "ssl.ca.location": str(authority.certificate)}
    trust = {"upstream.ssl.ca.location": f"/etc/topicgate/secrets/{release}/ca.crt"}
    return values, client, {"test": {"secrets": [release], "settings": trust}}


def test_no_record_is_lost_from_the_release_to_today_and_back(
    released_chart, routing, release, direct, name
):
    values, client, for_test = routing
    values |= retention(2592000000)

    def image_tags() -> set[str]:
        return {
            pod["spec"]["containers"][0]["image"].split(":")[1] for pod in gateway_pods(release)
        }

    direct.create_ready(name)
    upgrade(release, values | {"image": released.IMAGE}, chart=released_chart)
    with LibrdkafkaLoad(client, name, rate=50) as load:
        load.advance()
        upgrade(release, values | for_test)
        assert image_tags() == {run(BINARY, "--version").split()[1]}
        load.advance()
        helm("test", release)

        def connections(pod: dict) -> float:
            return cluster.metric(pod, 9404, "topicgate_connections_active")

        busiest = max(gateway_pods(release), key=connections)
        assert connections(busiest) > 0
        (identity,) = cluster.containers([busiest])
        kill = ["ctr", "--namespace=k8s.io", "tasks", "kill", "--signal=KILL"]
        run(*kill, identity.removeprefix("containerd://"))
        kubectl("delete", "pod", busiest["metadata"]["name"], "--force", "--grace-period=0")
        load.advance()

        helm("rollback", release, "1", "--wait")
        assert image_tags() == {released.COMMIT}
        load.advance()
        print(load.verify(), "records")
    assert load.dialled_ports() == ({9092} if "routing" in values else {9092, 9093, 9094, 9095})


def test_bad_values_fail_the_upgrade_before_anything_changes(release):
    good = QUICK_DRAIN | retention(2592000000)
    upgrade(release, good)

    def state() -> tuple:
        stored = kubectl("get", f"configmap/{release}", f"deployment/{release}", "--output=json")
        config, deployment = json.loads(stored)["items"]
        return config["data"], deployment["spec"], cluster.containers(gateway_pods(release, 1))

    before = state()
    for mistake, cause in [
        ({"policy": {"diskless.force.enabled": True}}, "the nearest is diskless.force.enable"),
        ({"settings": {"log.format": "xml"}}, "log.format"),
        ({"injection": {"enabled": True, "settings": {"log.level": "loud"}}}, "log.level"),
    ]:
        assert cause in upgrade(release, good | mistake, succeeds=False)
        assert state() == before


def test_a_new_policy_and_profile_reach_the_running_gateway(release, direct, name, tmp_path):
    profile = tmp_path / "profile.json"
    cluster_address = f"--override=bootstrap.servers={os.environ['KAFKA']}"
    run(BINARY, "check", "--cluster", "--save", profile, cluster_address)
    upgrade(release, QUICK_DRAIN)
    (pod,) = gateway_pods(release, 1)

    upgrade(release, QUICK_DRAIN | retention(604800000), f"--set-file=profile={profile}")
    saved = 'topicgate_cluster_profile_timestamp_seconds{source="saved"}'
    wait_until(lambda: cluster.metric(pod, 9404, saved), "the saved profile", PATIENCE)
    Librdkafka(f"{release}.default.svc:9092").create(name)
    assert direct.configs(name) == {"retention.ms": "604800000"}
    assert cluster.containers(gateway_pods(release, 1)) == cluster.containers([pod])


def test_helm_test_fails_if_clients_cannot_reach_a_broker(release):
    upgrade(release, QUICK_DRAIN | {"brokerIds": "1-2"})
    helm("test", release, succeeds=False)
    assert "Broker 3" in kubectl("logs", f"{release}-test")
