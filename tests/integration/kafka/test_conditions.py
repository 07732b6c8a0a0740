"""Expressions, rules in audit mode and exemptions, on a real cluster."""

import datetime

import pytest
from confluent_kafka import KafkaError

from harness.librdkafka import Librdkafka, login, refusal
from harness.waiting import wait_until

DAY = 86_400_000
TIERED = "remote.storage.enable"


def rule(settings: dict) -> dict:
    return {"rules": "house"} | {f"rules.house.{key}": value for key, value in settings.items()}


def exemption(settings: dict) -> dict:
    return {"exemptions": "e"} | {f"exemptions.e.{key}": value for key, value in settings.items()}


def violation(call, *arguments, **keywords) -> str:
    error = refusal(call, *arguments, **keywords)
    assert error.code() == KafkaError.POLICY_VIOLATION, error
    return error.str()


def test_a_change_that_turns_when_true_gets_the_forced_value(kafka, start_proxy, direct, name):
    when = 'config["retention.ms"] > days(1) and not config["cleanup.policy"].compact'
    proxy = start_proxy(kafka.bootstrap, rule({"when": when, f"force.{TIERED}": True}))
    client = Librdkafka(proxy.bootstrap)
    client.create(f"{name}-week")
    assert direct.configs(f"{name}-week") == {TIERED: "true"}
    client.create(name, {"retention.ms": str(DAY)})
    assert TIERED not in direct.configs(name)
    client.alter(name, {"retention.ms": "-1"})
    assert direct.configs_with(name, {"retention.ms": "-1"})[TIERED] == "true"


def test_require_reads_the_counts_of_an_existing_topic(kafka, start_proxy, direct, name):
    require = 'partitions * config["retention.bytes"] <= gib(3)'
    client = Librdkafka(start_proxy(kafka.bootstrap, rule({"require": require})).bootstrap)
    assert "math.huge" in violation(client.create, name)
    client.create(name, {"retention.bytes": str(2**30)}, partitions=2)
    direct.configs(name)
    assert "partitions=2" in violation(client.alter, name, {"retention.bytes": str(2**31)})
    assert "partitions=4" in violation(client.add_partitions, name, 4)
    client.add_partitions(name, 3)
    wait_until(lambda: len(direct.partitions(name)) == 3, "the third partition")


def test_an_endless_expression_refuses_only_its_own_item(kafka, start_proxy, name):
    require = 'topic:sub(-4) ~= "loop" or (function() while true do end end)()'
    client = Librdkafka(start_proxy(kafka.bootstrap, rule({"require": require})).bootstrap)
    assert "rules.house.require: it reached its cap" in violation(client.create, f"{name}-loop")
    client.create(name)


def test_a_rule_in_audit_mode_only_warns(kafka, start_proxy, direct, name):
    settings = rule({"mode": "audit", "at.most.retention.ms": DAY, "force.flush.ms": 1})
    proxy = start_proxy(kafka.bootstrap, settings)
    Librdkafka(proxy.bootstrap).create(name)
    assert direct.configs(name) == {}
    assert "rules.house.at.most.retention.ms" in proxy.audit(at_least=1)[0]["warnings"][0]


def test_an_exemption_holds_until_its_date_has_ended(kafka, start_proxy, name):
    def start(days: int):
        until = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days)
        exempt = {"from": "rules.house", "include.topic.regexes": name, "reason": "Ticket 7."}
        settings = rule({"deny": True}) | exemption(exempt | {"until": until.isoformat()})
        return start_proxy(kafka.bootstrap, settings)

    violation(Librdkafka(start(-1).bootstrap).create, name)
    proxy = start(1)
    client = Librdkafka(proxy.bootstrap)
    client.create(name)
    assert "Ticket 7." in proxy.audit(at_least=1)[0]["warnings"][0]
    violation(client.create, f"{name}-other")


def test_a_break_glass_principal_may_compact_a_forced_topic(
    kafka, start_proxy, tiering, direct, name
):
    glass = exemption({"from": "classic.remote.storage.force", "principal.regexes": "User:alice"})
    proxy = start_proxy(kafka.address("SASL_PLAINTEXT"), tiering | glass)
    direct.allow("alice", "topic", name, "ALTER_CONFIGS")
    admin, alice = (Librdkafka(proxy.bootstrap, login(user)) for user in ("admin", "alice"))
    admin.create(name)
    direct.configs(name)
    compact = {TIERED: "false", "remote.log.delete.on.disable": "true", "cleanup.policy": "compact"}

    assert "exemptions.NAME.from=classic.remote" in violation(admin.alter, name, compact)
    alice.alter(name, compact)
    direct.configs_with(name, compact)
    record = proxy.audit(at_least=3)[-1]
    assert record["principal"] == "User:alice"
    assert "exemptions.e" in record["warnings"][0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (rule({"when": "topic = 'a'", "deny": True}), "rules.house.when: is not one Lua expr"),
        (rule({"require": "os.exit()"}), "rules.house.require: uses the unknown name 'os'"),
        (rule({"protect": "drop"}), "rules.house.protect"),
        (exemption({"from": "dlq"}), "exemptions.e.include.topic.regexes: is required"),
        (exemption({"from": "dlq", "until": "2030-02-30"}), "exemptions.e.until: '2030-02-30'"),
    ],
)
def test_a_mistake_stops_the_start(topicgate, settings, cause):
    done = topicgate("check", settings={"bootstrap.servers": "k:9092"} | settings, status=2)
    assert cause in done.stderr
