"""Forced tiering on brokers that have a local retention of their own."""

import pytest
from confluent_kafka import KafkaError

from harness import cluster_configs
from harness.librdkafka import Librdkafka, refusal
from harness.waiting import wait_until

TIERED = {"remote.storage.enable": "true"}
BY_CHAIN = {"classic.remote.storage.force.enable": True}
BY_RULE = {"rules": "tier", "rules.tier.force.remote.storage.enable": True}
SETTING = "classic.remote.storage.force.local.retention"


@pytest.fixture
def broker_defaults(kafka):
    """Sets topic defaults on the cluster for the rest of the test."""
    port, keys = kafka.nodes[1].ports["PLAINTEXT"], set()

    def set_keys(changes: dict) -> None:
        keys.update(changes)
        assert cluster_configs.alter(port, changes) == 0
        wait_until(lambda: changes == {key: cluster_configs.read(port).get(key) for key in changes})

    yield set_keys
    set_keys(dict.fromkeys(keys))


@pytest.mark.parametrize("policy", [BY_CHAIN, BY_RULE], ids=["chain", "rule"])
@pytest.mark.parametrize("unit", ["ms", "bytes"])
def test_a_total_below_the_inherited_local_retention_works_as_it_does_directly(
    kafka, start_proxy, direct, broker_defaults, name, unit, policy
):
    broker_defaults({f"log.local.retention.{unit}": "86400000"})
    short = {f"retention.{unit}": "3600000"}
    direct.create(f"{name}-direct", short)
    assert refusal(direct.create, name, short | TIERED).code() == KafkaError.INVALID_CONFIG

    client = Librdkafka(start_proxy(kafka.bootstrap, policy).bootstrap)
    clamped = short | TIERED | {f"local.retention.{unit}": "-2"}
    client.create(name, short)
    assert direct.configs(name) == clamped

    client.create(f"{name}-later")
    assert direct.configs(f"{name}-later") == TIERED
    client.alter(f"{name}-later", short)
    assert direct.configs_with(f"{name}-later", short) == clamped


@pytest.mark.parametrize("unit", ["ms", "bytes"])
def test_the_forced_local_retention_lasts_and_follows_the_total(
    kafka, start_proxy, direct, name, unit
):
    total, local = f"retention.{unit}", f"local.retention.{unit}"
    proxy = start_proxy(kafka.bootstrap, BY_CHAIN | {f"{SETTING}.{unit}": 5_000_000_000})
    client = Librdkafka(proxy.bootstrap)
    client.create(name, {total: "6000000000"})
    assert direct.configs(name)[local] == "5000000000"

    for change, configs, expected in [
        (client.alter, {local: None, total: "7000000000"}, "5000000000"),
        (client.replace, {total: "8000000000"}, "5000000000"),
        (client.alter, {total: "60000"}, "-2"),
        (client.replace, {total: "70000"}, "-2"),
        (client.alter, {total: "-1"}, "5000000000"),
    ]:
        change(name, configs)
        assert direct.configs_with(name, {total: configs[total]})[local] == expected


@pytest.mark.parametrize(
    "configs",
    [
        {"retention.ms": "60000", "local.retention.ms": "70000"},
        {"retention.bytes": "60000", "local.retention.bytes": "-1"},
        {"remote.log.copy.disable": "true"},
        {"remote.copy.lag.ms": "7200000"},
        {"retention.bytes": "60000", "remote.copy.lag.bytes": "70000"},
    ],
    ids=lambda configs: list(configs)[-1],
)
def test_what_kafka_checks_only_on_tiered_topics_fails_no_creation(
    kafka, start_proxy, direct, name, configs
):
    added = TIERED | {"local.retention.ms": "3600000"}
    direct.create(name, configs, validate_only=True)
    assert refusal(direct.create, name, added | configs).code() == KafkaError.INVALID_CONFIG

    proxy = start_proxy(kafka.bootstrap, BY_CHAIN | {f"{SETTING}.ms": 3600000})
    Librdkafka(proxy.bootstrap).create(name, configs)
    assert direct.configs(name)["remote.storage.enable"] == "true"


def test_a_topic_that_is_compacted_by_default_is_not_tiered(
    kafka, start_proxy, direct, broker_defaults, name
):
    client = Librdkafka(start_proxy(kafka.bootstrap, BY_CHAIN).bootstrap)
    broker_defaults({"log.cleanup.policy": "compact,delete"})
    assert refusal(direct.create, name, TIERED).code() == KafkaError.INVALID_CONFIG
    client.create(name)
    assert direct.configs(name) == {}
