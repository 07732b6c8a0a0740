"""TLS between real clients, the proxy and real brokers."""

import shutil

import pytest
from confluent_kafka import KafkaError

from harness.java_clients import BOOTSTRAP_HOST, BROKER_HOST_PATTERN
from harness.kafka_security import password_of
from harness.librdkafka import Librdkafka, refusal
from harness.load import JavaLoad
from harness.messages import Api, request
from harness.waiting import wait_until
from harness.wire import Client


def client_config(authority, identity) -> dict:
    return {
        "security.protocol": "SSL",
        "ssl.ca.location": str(authority.certificate),
        "ssl.certificate.location": str(identity.certificate),
        "ssl.key.location": str(identity.key),
    }


@pytest.fixture
def upstream_tls(authority):
    return {"upstream.security.protocol": "SSL", "upstream.ssl.ca.location": authority.certificate}


def test_the_certificate_subject_is_the_principal(
    kafka, authority, start_proxy, upstream_tls, direct, name
):
    settings = upstream_tls | authority.server().settings("listener")
    settings["listener.ssl.ca.location"] = authority.certificate
    settings["listener.ssl.client.auth"] = "required"
    settings |= {"rules": "own", "rules.own.principal.regexes": "User:CN=alice"}
    settings["rules.own.force.retention.ms"] = 7200000
    proxy = start_proxy(kafka.address("SSL"), settings)

    for user in "alice", "bob":
        client = Librdkafka(
            proxy.bootstrap, client_config(authority, authority.client(f"/CN={user}"))
        )
        client.create(f"{name}-{user}")
        client.produce(f"{name}-{user}", [user])
        assert client.consume(f"{name}-{user}", 1) == [user]

    assert direct.configs(f"{name}-alice") == {"retention.ms": "7200000"}
    assert direct.configs(f"{name}-bob") == {}
    assert [record["principal"] for record in proxy.audit(at_least=1)] == ["User:CN=alice"]


def test_the_broker_applies_the_acls_of_the_upstream_certificate(
    kafka, authority, start_proxy, upstream_tls, direct, name
):
    settings = upstream_tls | authority.client("/CN=sidecar").settings("upstream")
    client = Librdkafka(start_proxy(kafka.address("SSL"), settings).bootstrap)

    assert refusal(client.create, name).code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
    direct.allow("CN=sidecar", "topic", name, "CREATE")
    client.create(name)
    assert direct.configs(name) == {}


def test_one_port_serves_three_brokers_by_sni(
    three_kafkas, authority, java, start_proxy, upstream_tls, name
):
    identity = authority.server(BOOTSTRAP_HOST, f"*.{BOOTSTRAP_HOST}")
    settings = {"broker.routing": "sni", "advertised.broker.host.pattern": BROKER_HOST_PATTERN}
    settings |= upstream_tls | identity.settings("listener")
    proxy = start_proxy(three_kafkas.address("SSL"), settings)
    unproxied = Librdkafka(three_kafkas.bootstrap)
    unproxied.create_ready(name)
    assert {partition.leader for partition in unproxied.partitions(name).values()} == {1, 2, 3}

    config = {"bootstrap.servers": f"{BOOTSTRAP_HOST}:{proxy.port}", "security.protocol": "SSL"}
    config |= {"ssl.truststore.type": "PEM", "ssl.truststore.location": str(authority.certificate)}
    with JavaLoad(java, config, name) as load:
        load.advance()
        load.verify()
    assert load.dialled_ports() == {proxy.port}


def test_a_record_sent_as_a_connections_only_act_reaches_a_tls_broker(
    kafka, start_proxy, upstream_tls, direct, name
):
    direct.create(name)
    direct.produce(name, ["first"], {"enable.idempotence": False})
    log = kafka.nodes[1].folder / "data" / f"{name}-0" / f"{0:020}.log"
    batch = log.read_bytes()
    data = [{"name": name, "partition_data": [{"index": 0, "records": batch}]}]
    proxy = start_proxy(kafka.address("SSL"), upstream_tls)
    with Client(proxy.port) as warm_up:
        warm_up.call(Api.ApiVersions, 0)

    for _ in range(5):
        with Client(proxy.port) as client:
            client.send(request(Api.Produce, 7, acks=0, timeout=1000, topic_data=data))
    wait_until(lambda: log.stat().st_size == 6 * len(batch))


@pytest.mark.parametrize("listener", ["SSL", "REAUTH"], ids=["certificates", "passwords"])
def test_through_one_gateway_each_client_has_exactly_its_own_acls(
    kafka, authority, start_proxy, upstream_tls, direct, name, tmp_path, listener
):
    users = "alice", "bob"
    for user in users:
        (tmp_path / user).mkdir()
        if listener == "SSL":
            identity = authority.client(f"/CN=upstream-{user}")
            shutil.copy(identity.certificate, tmp_path / user / "user.crt")
            shutil.copy(identity.key, tmp_path / user / "user.key")
        else:
            (tmp_path / user / "password").write_text(password_of(user))
        principal = f"CN=upstream-{user}" if listener == "SSL" else user
        direct.allow(principal, "topic", f"{name}-{user}", "CREATE", "WRITE")
    settings = upstream_tls | authority.server().settings("listener")
    settings |= {
        "listener.ssl.ca.location": authority.certificate,
        "listener.ssl.client.auth": "required",
        "listener.ssl.principal.mapping.rules": "RULE:^CN=(.*)$/$1/L",
        "upstream.login": "mapped",
        "upstream.identities.location": tmp_path,
    }
    if listener == "REAUTH":
        settings["upstream.security.protocol"] = "SASL_SSL"
        settings["upstream.sasl.mechanism"] = "SCRAM-SHA-512"
    proxy = start_proxy(kafka.address(listener), settings)

    for user, other in users, users[::-1]:
        certificate = authority.client(f"/CN={user.title()}")
        client = Librdkafka(proxy.bootstrap, client_config(authority, certificate))
        client.create(f"{name}-{user}")
        client.produce(f"{name}-{user}", [user])
        denied = refusal(client.create, f"{name}-{other}-2")
        assert denied.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED
        assert direct.consume(f"{name}-{user}", 1) == [user]
    with Client(proxy.port, tls=authority.client_context(authority.client("/CN=admin"))) as third:
        assert third.read_to_end() == b""
    proxy.wait_metric("connections_closed_total", 1, reason="login")
