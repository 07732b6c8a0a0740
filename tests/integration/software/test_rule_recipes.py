"""The recipes with expressions, protection and exemptions, each on the cases that it is for."""

import datetime

import pytest
from confluent_kafka import KafkaError
from confluent_kafka.admin import ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

from harness.kafka_security import password_of
from harness.librdkafka import Librdkafka, login, refusal
from harness.stage import AVAILABLE, EXCEPTION, LONG_LIVED, PRODUCTION, TEAMS
from harness.waiting import wait_until

REFUSED = KafkaError.POLICY_VIOLATION
HOUR, DAY = 3_600_000, 86_400_000


@pytest.mark.parametrize("recipe", [PRODUCTION])
def test_production_is_protected_from_all_but_one_principal(stage):
    alice, topic = stage.client(), stage.existing("orders")
    stage.direct.produce(topic, ["a"])
    assert refusal(alice.delete, topic).code() == REFUSED
    assert refusal(alice.truncate, topic, 1).code() == REFUSED
    assert refusal(alice.alter, topic, {"retention.ms": str(HOUR)}).code() == REFUSED
    alice.alter(topic, {"retention.ms": "-1"})
    assert stage.direct.consume(topic, 1) == ["a"]

    Librdkafka(stage.proxy.bootstrap, login("admin")).delete(topic)
    wait_until(lambda: topic not in stage.direct.topics())
    record = stage.proxy.audit(5)[-1]
    assert (record["api"], record["principal"]) == ("DeleteTopics", "User:admin")
    assert record["exemptions"] == ["break-glass"]


@pytest.mark.parametrize("recipe", [LONG_LIVED])
def test_only_what_is_kept_over_a_day_is_tiered(stage):
    alice = stage.client()
    for subject, configs, tiered in (
        ("day", {"retention.ms": str(DAY)}, False),
        ("longer", {"retention.ms": str(DAY + 1)}, True),
        ("forever", {"retention.ms": "-1"}, True),
        ("table", {"cleanup.policy": "compact"}, False),
    ):
        alice.create(stage.topic(subject), configs)
        assert stage.direct.configs(stage.topic(subject)) == configs | (
            stage.supplied if tiered else {}
        )

    alice.alter(stage.topic("day"), {"retention.ms": str(2 * DAY)})
    stage.direct.configs_with(stage.topic("day"), {"remote.storage.enable": "true"})
    alice.alter(stage.topic("longer"), {"retention.ms": str(HOUR)})


@pytest.mark.usefixtures("three_kafkas")
@pytest.mark.parametrize("recipe", [AVAILABLE])
def test_the_minimum_isr_stays_below_the_replication_factor(stage):
    alice, topic, equal = stage.client(), stage.topic("orders"), {"min.insync.replicas": "3"}
    assert refusal(alice.create, topic, equal).code() == REFUSED
    assert "one replica" in refusal(alice.create, topic, replicas=2).str()
    alice.create(topic)
    assert refusal(alice.alter, topic, equal).code() == REFUSED


@pytest.mark.parametrize("recipe", [TEAMS])
def test_forty_teams_each_create_under_their_own_prefix_only(stage, name):
    teams = [f"{name}-{number}" for number in range(40)]

    admin, scram = stage.direct.admin, ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096)
    users = [
        UserScramCredentialUpsertion(team, scram, password_of(team).encode()) for team in teams
    ]
    for future in admin.alter_user_scram_credentials(users).values():
        future.result()
    stage.direct.allow("*", "topic", name, "CREATE")

    for team, neighbour in zip(teams, [*teams[1:], teams[0]], strict=True):
        client = Librdkafka(stage.proxy.bootstrap, login(team, "SCRAM-SHA-256"))
        client.create(f"{team}.orders", validate_only=True)
        for other in f"{neighbour}.orders", f"{team}0.orders":
            assert refusal(client.create, other, validate_only=True).code() == REFUSED


@pytest.mark.parametrize("recipe", [EXCEPTION])
def test_an_exception_lasts_for_thirty_days(stage):
    def end_in(days: int) -> None:
        end = datetime.datetime.now(datetime.UTC).date() + datetime.timedelta(days)
        stage.proxy.reload({"exemptions.load-test.until": end.isoformat()})

    def days_left() -> float:
        return stage.proxy.metric("exemption_remaining_seconds", exemption="load-test") / 86400

    alice, exempt, wide = (
        stage.client(),
        f"load-test.{stage.team}",
        {"partitions": 49, "validate_only": True},
    )
    stage.allow("topic", exempt)
    end_in(30)
    alice.create(exempt, **wide)
    assert refusal(alice.create, stage.topic("other"), **wide).code() == REFUSED
    used = stage.proxy.audit(2)[0]
    assert (used["resource"], used["exemptions"]) == (exempt, ["load-test"])
    assert "new index" in used["warnings"][0]
    assert 29.9 < days_left() <= 31

    end_in(-1)
    assert refusal(alice.create, exempt, **wide).code() == REFUSED
    assert days_left() == 0
