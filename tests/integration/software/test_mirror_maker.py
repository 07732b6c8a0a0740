"""MirrorMaker 2 writes through topicgate. It reads the same cluster directly, under an alias."""

import contextlib

import pytest
from confluent_kafka import Producer

from harness.kafka_cluster import KafkaCluster
from harness.kafka_security import KafkaSecurity
from harness.stage import DURABLE, GITOPS, NAMING, RETENTION, under_each_recipe
from harness.waiting import PATIENCE, wait_until

VALUES = ["a", "b", "c"]
REPLICATED = ("checkpoints.topic", "heartbeats.topic", "offset-syncs.topic")
STORES = ("config.storage", "offset.storage", "status.storage")
STARTUP = 4 * PATIENCE


def alias_of(stage) -> str:
    """MirrorMaker takes a copy's alias to end at the first dot, so an alias must have none."""
    user, dot, _ = stage.team.partition(".")
    return user if dot else f"{stage.team}-source"


@pytest.fixture
def mirror(stage, frameworks):
    """Starts to copy a topic for the rest of the test, and returns the name of the copy."""
    alias = alias_of(stage)
    stage.allow("topic", f"{alias}.")
    stage.allow("group", f"{alias}-mm2")
    for own in "configs", "offsets", "status", "offset-syncs":
        stage.allow("topic", f"mm2-{own}.{alias}.")
    stage.allow("topic", "heartbeats")
    config = {
        "clusters": f"{alias},target",
        f"{alias}.bootstrap.servers": stage.cluster.bootstrap,
        f"{alias}->target.enabled": True,
        **{f"target.{key}": value for key, value in stage.java_config().items()},
        **{f"{topic}.replication.factor": stage.replicas for topic in (*REPLICATED, *STORES)},
        "offset-syncs.topic.location": "target",
        "groups": f"{stage.team}.*",
        "heartbeats.replication.enabled": False,
        "sync.topic.acls.enabled": False,
        "sync.topic.configs.interval.seconds": 1,
        "refresh.topics.interval.seconds": 1,
        # These only save time.
        "target.plugin.discovery": "service_load",
        "offset.storage.partitions": 1,
        "status.storage.partitions": 1,
        "task.shutdown.graceful.timeout.ms": 500,
    }

    def start(topic: str, replicas: int = stage.replicas) -> str:
        chosen = {"topics": topic, "replication.factor": replicas}
        frameworks.run("start_mirror", config | chosen, target="target")
        running.callback(frameworks.run, "stop_mirror")
        return f"{alias}.{topic}"

    with contextlib.ExitStack() as running:
        yield start


def assert_no_copy_appears(stage, frameworks, copy: str) -> None:
    def producer_keeps_asking() -> bool:
        assert copy not in stage.direct.topics(), stage.direct.configs(copy)
        return frameworks.log().count(f"{copy}=UNKNOWN_TOPIC_OR_PARTITION") >= 3

    wait_until(producer_keeps_asking, f"MirrorMaker's producer to ask for {copy}", STARTUP)
    assert stage.refusals().keys() == {copy}
    assert copy not in stage.direct.topics()


@under_each_recipe(GITOPS, NAMING)
def test_records_and_configs_are_copied_and_the_policys_keys_stay(stage, mirror):
    source = stage.existing("orders", {"max.message.bytes": "500000"})
    stage.direct.produce(source, VALUES)

    copy = mirror(source)

    own = {copy, "heartbeats", f"{alias_of(stage)}.checkpoints.internal"}
    wait_until(lambda: own <= stage.direct.topics().keys(), "MirrorMaker's topics", STARTUP)
    assert stage.direct.consume(copy, len(VALUES)) == VALUES
    # The request that carries this change also deletes each key that the source does not set.
    changed = {"max.message.bytes": "600000"}
    stage.direct.alter(source, changed)
    assert stage.direct.configs_with(copy, changed) == stage.supplied | changed
    assert stage.refusals() == {}


@pytest.mark.slow
@pytest.mark.parametrize("recipe", [DURABLE])
def test_its_default_of_two_replicas_is_refused(stage, frameworks, mirror):
    source = stage.existing("orders")
    stage.direct.produce(source, VALUES)

    copy = mirror(source, replicas=2)

    assert_no_copy_appears(stage, frameworks, copy)
    assert "rules.durable.at.least.replication.factor" in stage.refusals()[copy]


@pytest.mark.parametrize("recipe", [RETENTION])
class TestARefusedCopy:
    @pytest.fixture(params=["off", "on"], ids="auto-creation {}".format)
    def cluster(self, request, kafka, authority):
        if request.param == "on":
            yield kafka
            return
        settings = {"auto.create.topics.enable": "false"}
        with KafkaCluster(tiered=False, security=KafkaSecurity(authority), settings=settings) as it:
            yield it

    def test_is_not_auto_created_with_other_configs(self, stage, frameworks, mirror):
        source = stage.existing("accounts", {"cleanup.policy": "compact", "retention.ms": "-1"})
        producer = Producer(stage.direct.config)
        producer.produce(source, key="ada", value="1")
        assert producer.flush(PATIENCE) == 0

        copy = mirror(source)

        assert_no_copy_appears(stage, frameworks, copy)
        assert "rules.retention.at.most.retention.ms" in stage.refusals()[copy]
