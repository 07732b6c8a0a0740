"""The two storage keys, as the policy sends them to an Inkless cluster."""

import pytest

from harness.inkless import BY_NAME
from harness.inkless_rules import DISKLESS, TIERED, WITH_DISKLESS

ON_ALTER = BY_NAME | {"force.on.alter": True}
RETENTION = {"retention.ms": "99999999"}
DELETE_REMOTE = {"remote.log.delete.on.disable": "true"}


def warnings(cluster) -> str:
    return " ".join(cluster.proxy.audit(at_least=1)[-1]["warnings"])


@pytest.mark.parametrize("settings", [BY_NAME, {}], ids=["chain", "no policy"])
@pytest.mark.parametrize("prefix", ["diskless", "plain"])
@pytest.mark.parametrize("mode", WITH_DISKLESS)
def test_a_padded_true_means_true_and_breaks_no_metadata(inkless, mode, prefix, settings, name):
    cluster, topic = inkless(mode), f"{prefix}-{name}"
    admin = cluster.through(settings)
    assert admin.create(topic, {DISKLESS: "true "}).code == 0
    stored = cluster.direct.stored(topic)
    assert stored[DISKLESS] == "true"
    for change in admin.alter, admin.replace:
        assert change(topic, dict.fromkeys(stored, " TRUE\t")).code == 0
        assert topic in [listed.name for listed in cluster.direct.metadata().topics]


@pytest.mark.parametrize("mode", ["on", "managed", "switching"])
def test_a_padded_value_on_a_classic_topic_breaks_no_metadata(inkless, mode, name):
    cluster = inkless(mode)
    admin = cluster.through(BY_NAME)
    for value in "true", "false":
        topic, twin = f"{name}-{value}", f"{name}-{value}-twin"
        assert cluster.direct.create(topic).code == cluster.direct.create(twin).code == 0
        measure = cluster.direct.alter(twin, {DISKLESS: value})
        assert admin.alter(topic, {DISKLESS: f"{value} "}).code == measure.code
        assert cluster.direct.metadata(topic).topics[0].error_code == 0


def test_a_value_that_is_no_boolean_is_left_for_the_broker_to_refuse(inkless, name):
    cluster = inkless("on")
    measure = cluster.direct.create(name, {DISKLESS: "yes"})
    answer = cluster.through({}).create(name, {DISKLESS: "yes"})
    assert (answer, measure.code) == (measure, 40)


@pytest.mark.parametrize("mode", ["switching", "consolidation"])
def test_a_broken_topic_can_be_repaired_through_the_proxy(inkless, mode, name):
    cluster, topic = inkless(mode), f"diskless-{name}"
    admin = cluster.through(BY_NAME)
    assert admin.create(topic).code == 0
    assert cluster.direct.alter(topic, {DISKLESS: "true "}).code == 0
    assert admin.metadata().brokers == ()
    assert admin.alter(topic, {DISKLESS: "true"}).code == 0
    assert topic in [listed.name for listed in admin.metadata().topics]


@pytest.mark.parametrize("mode", ["switching", "consolidation"])
def test_both_keys_of_a_consolidated_topic_last(inkless, mode, name):
    cluster, topic = inkless(mode), f"diskless-{name}"
    admin = cluster.through(BY_NAME)
    both = {DISKLESS: "true", TIERED: "true"}
    assert admin.create(topic, {} if mode == "consolidation" else both).code == 0
    assert admin.alter(topic, {TIERED: None} | DELETE_REMOTE).code == 0
    assert cluster.direct.stored(topic) == both | DELETE_REMOTE
    for configs in RETENTION, DELETE_REMOTE, {DISKLESS: "true"} | DELETE_REMOTE:
        assert admin.replace(topic, configs).code == 0
        assert cluster.direct.stored(topic) == both | configs


@pytest.mark.parametrize("mode", ["off", "on", "managed", "switching", "consolidation"])
def test_a_false_that_is_the_default_gives_way_to_forced_tiering(inkless, mode, name):
    cluster = inkless(mode)
    assert cluster.through(BY_NAME).create(name, {DISKLESS: "false"}).code == 0
    assert cluster.direct.stored(name) == {TIERED: "true"}


def test_a_false_that_is_not_the_default_stays_and_tiering_is_skipped(inkless, name):
    cluster = inkless("on+default")
    assert cluster.through(BY_NAME).create(name, {DISKLESS: "false"}).code == 0
    assert cluster.direct.stored(name) == {DISKLESS: "false"}
    assert TIERED in warnings(cluster)


@pytest.mark.parametrize("mode", ["on", "managed"])
def test_an_older_topic_is_not_switched_where_switching_is_off(inkless, mode, name):
    cluster, topic = inkless(mode), f"diskless-{name}"
    assert cluster.direct.create(topic).code == 0
    assert cluster.through(ON_ALTER).alter(topic, RETENTION).code == 0
    assert cluster.direct.stored(topic) == RETENTION
    assert "diskless.allow.from.classic.enable" in warnings(cluster)


@pytest.mark.parametrize("mode", ["switching", "consolidation"])
def test_an_older_topic_is_switched_where_the_cluster_can(inkless, mode, name):
    cluster, topic = inkless(mode), f"diskless-{name}"
    assert cluster.direct.create(topic).code == 0
    assert cluster.through(ON_ALTER).alter(topic, RETENTION).code == 0
    assert cluster.direct.stored(topic) == {DISKLESS: "true", TIERED: "true"} | RETENTION


@pytest.mark.parametrize(
    "obstacle",
    [
        {"unclean.leader.election.enable": "true"},
        {"local.retention.ms": "999999999"},
        {"local.retention.ms": "1000", "remote.log.copy.disable": "true"},
    ],
    ids=lambda configs: list(configs)[-1],
)
def test_a_change_works_on_an_older_topic_that_the_cluster_would_not_switch(
    inkless, obstacle, name
):
    cluster, topic = inkless("switching"), f"diskless-{name}"
    assert cluster.direct.create(topic, obstacle).code == 0
    assert cluster.direct.alter(topic, {DISKLESS: "true"}, validate_only=True).code == 40
    assert cluster.through(ON_ALTER).alter(topic, RETENTION) == (0, "")


@pytest.mark.parametrize("mode", WITH_DISKLESS)
def test_compaction_of_a_forced_diskless_topic_is_refused(inkless, mode, name):
    cluster, topic = inkless(mode), f"diskless-{name}"
    admin = cluster.through(BY_NAME)
    assert admin.create(topic).code == 0
    stored = cluster.direct.stored(topic)
    for change in admin.alter, admin.replace:
        for policy in "compact", "delete, compact":
            answer = change(topic, {"cleanup.policy": policy})
            assert answer.code == 44
            assert "compact" in answer.message
    assert cluster.direct.stored(topic) == stored


@pytest.mark.parametrize("mode", ["on", "managed", "switching", "consolidation"])
def test_the_end_of_compaction_on_a_diskless_name_is_covered_or_warned_about(inkless, mode, name):
    cluster, topic = inkless(mode), f"diskless-{name}"
    admin = cluster.through(BY_NAME)
    assert admin.create(topic, {"cleanup.policy": "compact"}).code == 0
    assert admin.alter(topic, {"cleanup.policy": "delete"}).code == 0
    assert cluster.direct.stored(topic).get(DISKLESS) == "true" or "diskless" in warnings(cluster)
