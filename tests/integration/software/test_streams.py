"""A Streams application runs under each recipe."""

import re

import pytest

from harness.recipes import FRAMEWORK_TOPICS
from harness.stage import NAMING, RETENTION, under_each_recipe

SERDE = "org.apache.kafka.common.serialization.Serdes$StringSerde"
IN_MEMORY = "org.apache.kafka.streams.state.BuiltInDslStoreSuppliers$InMemoryDslStoreSuppliers"


@pytest.mark.parametrize("protocol", ["classic", "streams"])
@under_each_recipe(RETENTION, NAMING)
def test_it_repartitions_counts_in_a_window_and_joins(stage, frameworks, protocol):
    application = f"{stage.team}-app"
    config = stage.java_config() | {
        "application.id": application,
        "group.protocol": protocol,
        "default.key.serde": SERDE,
        "default.value.serde": SERDE,
        "dsl.store.suppliers.class": IN_MEMORY,
        "statestore.cache.max.bytes": 0,
        "commit.interval.ms": 100,
    }
    inputs = {subject: stage.existing(subject) for subject in ("orders", "customers")}

    results = frameworks.run("streams", config, **inputs)

    assert results == {"window": "c1=1", "join": "o1=Ada", "named join": "o1=Ada"}
    assert stage.refusals() == {}
    internal = [topic for topic in stage.direct.topics() if topic.startswith(application)]
    listed = FRAMEWORK_TOPICS["Kafka Streams"].split(",")
    assert all(any(re.fullmatch(regex, topic) for regex in listed) for topic in internal)
    purged = [topic for topic in internal if not topic.endswith("-changelog")]
    assert len(purged) == 5
    for topic in purged:
        configs = stage.direct.configs(topic)
        assert configs.items() >= (stage.supplied | {"retention.ms": "-1"}).items(), topic
