"""A Streams topic that the proxy creates has the partition count that the broker would give it."""

import random

import pytest

from harness.messages import Api
from harness.specimens import topic
from harness.waiting import wait_until
from harness.wire import Client

SOURCES = {"one": 1, "two": 2, "three": 3}
RULE = {"rules": "all", "rules.all.force.compression.type": "zstd"}


def random_topology(seed: int, sources: str, prefix: str) -> list[dict]:
    """More than twelve subtopologies, sorted by id as text, as a Streams client sends them."""
    chance = random.Random(seed)
    subtopologies = []
    for index in range(14):
        inputs = [f"{sources}-{chance.choice(list(SOURCES))}"]
        sub = {
            "subtopology_id": str(index),
            "source_topics": inputs if index < 3 or chance.random() < 0.4 else [],
            "state_changelog_topics": [{"name": f"{prefix}-log{index}"}] * (index % 2),
            "repartition_sink_topics": [],
            "repartition_source_topics": [],
        }
        for number in range(chance.choice((1, 1, 2)) if index >= 3 else 0):
            name = f"{prefix}-in{index}-{number}"
            fixed = 4 if not sub["source_topics"] and chance.random() < 0.1 else 0
            sub["repartition_source_topics"].append({"name": name, "partitions": fixed})
            for writer in chance.sample(subtopologies, chance.choice((1, 2))):
                writer["repartition_sink_topics"].append(name)
        if index >= 3 and chance.random() < 0.4:
            joined = ("source_topics", "repartition_source_topics")
            sub["copartition_groups"] = [{key: list(range(len(sub[key]))) for key in joined}]
        subtopologies.append(sub)
    return sorted(subtopologies, key=lambda sub: sub["subtopology_id"])


def partition_counts(client, names: list[str]) -> list[int]:
    asked = [{"name": name} for name in names]
    reply = client.call(Api.Metadata, 12, topics=asked, allow_auto_topic_creation=False)
    counts = {found.name: len(found.partitions) for found in reply.topics}
    return [counts[name] for name in names]


def heartbeat(client, group: str, epoch: int, **fields):
    def accepted():
        reply = client.call(
            Api.StreamsGroupHeartbeat,
            0,
            group_id=group,
            member_id="m",
            member_epoch=epoch,
            **fields,
        )
        assert reply.error_code in (0, 14, 15, 16), reply.error_message
        return reply.error_code == 0 and reply

    client.call(Api.FindCoordinator, 1, key=group)
    return wait_until(accepted)


def join(client, group: str, subtopologies: list[dict]):
    no_tasks = dict.fromkeys(("active_tasks", "standby_tasks", "warmup_tasks"), ())
    fields = {"topology": {"subtopologies": subtopologies}, "rebalance_timeout": 30_000}
    return heartbeat(client, group, 0, process_id="p", **fields, **no_tasks)


def create(client, counts: dict[str, int]) -> None:
    topics = [topic(name, num_partitions=count) for name, count in counts.items()]
    assert not any(r.error_code for r in client.call(Api.CreateTopics, 7, topics=topics).topics)
    wait_until(lambda: all(partition_counts(client, list(counts))))


def counts_after_joining(client, group: str, subtopologies: list[dict]) -> list[int]:
    lists = ("repartition_source_topics", "state_changelog_topics")
    names = [info["name"] for sub in subtopologies for key in lists for info in sub[key]]

    def created():
        # Joins again, as the coordinator may not have heard of the source topics yet.
        join(client, group, subtopologies)
        counts = partition_counts(client, names)
        return all(counts) and counts

    return wait_until(created)


@pytest.fixture
def broker(kafka):
    with Client(kafka.nodes[1].ports["PLAINTEXT"]) as client:
        yield client


# With these seeds, the counts depend on the order in which the subtopologies are visited.
@pytest.mark.parametrize("seed", [22, 35, 43])
def test_the_counts_are_the_brokers_own(kafka, start_proxy, broker, name, seed):
    create(broker, {f"{name}-{source}": count for source, count in SOURCES.items()})
    expected = counts_after_joining(broker, f"{name}-a", random_topology(seed, name, f"{name}-a"))

    proxy = start_proxy(kafka.bootstrap, RULE)
    with Client(proxy.broker_port(1)) as client:
        got = counts_after_joining(client, f"{name}-b", random_topology(seed, name, f"{name}-b"))
    assert got == expected
    # The proxy created each topic whose count is certain, and warned of each of the others.
    wait_until(lambda: len({record["resource"] for record in proxy.audit()}) == len(expected))
    created = [record for record in proxy.audit() if record["broker_error_code"] == 0]
    left = [record for record in proxy.audit() if record["delivery"] == "not_sent"]
    assert created
    assert any("depends on the order" in record["warnings"][0] for record in left)
    assert len({record["resource"] for record in created + left}) == len(expected)


def test_a_source_topic_that_appears_after_the_join_still_gets_a_governed_changelog(
    kafka, start_proxy, broker, name
):
    sub = {"source_topics": [name], "state_changelog_topics": [{"name": f"{name}-log"}]}
    proxy = start_proxy(kafka.bootstrap, RULE)
    with Client(proxy.broker_port(1)) as client:
        epoch = join(client, name, [sub | {"subtopology_id": "0"}]).member_epoch
        create(broker, {name: 3})
        heartbeat(client, name, epoch)
    wait_until(lambda: partition_counts(broker, [f"{name}-log"]) == [3])
    warned, created = wait_until(lambda: len(proxy.audit()) == 2 and proxy.audit())
    assert (warned["delivery"], len(warned["warnings"])) == ("not_sent", 1)
    assert (created["outcome"], created["broker_error_code"]) == ("rewritten", 0)


@pytest.mark.parametrize("reconnects", [False, True])
def test_an_internal_topic_that_is_deleted_while_the_group_runs(
    kafka, start_proxy, broker, direct, name, reconnects
):
    log = f"{name}-log"
    sub = {
        "subtopology_id": "0",
        "source_topics": [name],
        "state_changelog_topics": [{"name": log}],
    }
    create(broker, {name: 2})
    proxy = start_proxy(kafka.bootstrap, RULE)
    with Client(proxy.broker_port(1)) as first, Client(proxy.broker_port(1)) as second:
        epoch = join(first, name, [sub]).member_epoch
        direct.partitions(log)
        direct.admin.delete_topics([log])[log].result()
        wait_until(lambda: partition_counts(broker, [log]) == [0])

        def recreated():
            nonlocal epoch
            epoch = heartbeat(second if reconnects else first, name, epoch).member_epoch
            return partition_counts(broker, [log]) == [2]

        wait_until(recreated)
    record = proxy.audit(2)[1]
    if reconnects:
        assert (record["resource"], direct.configs(log)) == (name, {})
        assert "outside the policy" in record["warnings"][0]
        assert log in record["broker_message"]
    else:
        assert (record["resource"], direct.configs(log)) == (log, {"compression.type": "zstd"})


def test_a_stated_count_is_refused_before_the_source_exists(kafka, start_proxy, name):
    wide = {"name": f"{name}-wide", "partitions": 100}
    writer = {
        "subtopology_id": "0",
        "source_topics": [name],
        "repartition_sink_topics": [wide["name"]],
    }
    topology = {
        "subtopologies": [writer, {"subtopology_id": "1", "repartition_source_topics": [wide]}]
    }
    proxy = start_proxy(kafka.bootstrap, {"rules": "cap", "rules.cap.at.most.partitions": 48})
    with Client(proxy.broker_port(1)) as client:
        reply = client.call(Api.StreamsGroupHeartbeat, 0, group_id=name, topology=topology)
    assert (reply.error_code, "rules.cap" in reply.error_message) == (130, True)
