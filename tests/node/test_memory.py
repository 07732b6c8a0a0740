"""One gateway pod, with the chart's memory limit, under the benchmark's crowds."""

import contextlib
import re
import socket
from dataclasses import replace
from pathlib import Path

import pytest

from bench.crowds import Crowd, Crowds, Gathering
from bench.rig import KIB, MIB, Route
from harness.commands import run
from harness.load import LibrdkafkaLoad
from harness.messages import Api, request
from node import cluster

pytestmark = pytest.mark.timeout(1500)

POLICY = {"classic.remote.storage.force.enable": True, "auto.create.topics.mode": "deny"}


def crowds(topic: str) -> list[Crowd]:
    """With requests to which a real broker gives large replies, and which create nothing."""
    usual = Crowds(lambda count: count // 2, {"brokers": []})
    partitions = [{"partition": 0, "fetch_offset": 0, "partition_max_bytes": MIB}]
    fetched = [{"topic": topic, "partitions": partitions}]
    fetch = request(Api.Fetch, 12, max_bytes=MIB, session_epoch=-1, topics=fetched)
    missing = [{"name": f"{number:0240}"} for number in range(4000)]
    metadata = request(Api.Metadata, 12, topics=missing, allow_auto_topic_creation=False)
    new = [{"name": f"t{n}", "num_partitions": 1, "replication_factor": 1} for n in range(5000)]
    dry_run = request(Api.CreateTopics, 7, topics=new, validate_only=True, timeout_ms=60_000)
    return [
        replace(usual.stalled(), request=fetch),
        replace(usual.slow_readers(), request=metadata),
        replace(usual.readers(), request=metadata, reply=metadata).pausing(5),
        replace(usual.admins(), request=dry_run, reply=b"").pausing(5),
        usual.flood().pausing(1),
    ]


def peak_resident_bytes(pod: dict) -> int:
    (identity,) = cluster.containers([pod])
    tasks = run("ctr", "--namespace=k8s.io", "tasks", "list")
    pid = re.search(rf"{identity.removeprefix('containerd://')}\s+(\d+)", tasks)[1]
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * KIB


def test_the_gateway_stays_inside_its_limit_and_serves_on(release, direct, name, tmp_path):
    large = f"{name}-large"
    direct.create_ready(name, large)
    direct.produce(large, ["x" * 100_000] * 60, {"sticky.partitioning.linger.ms": 0})
    cluster.upgrade(release, {"replicas": 1, "policy": POLICY})
    (pod,) = cluster.gateway_pods(release, 1)
    limit = int(pod["spec"]["containers"][0]["resources"]["limits"]["memory"].removesuffix("Mi"))
    host = socket.gethostbyname(f"{release}.default.svc")
    leader = Route(9092 + direct.partitions(large)[0].leader, host=host)

    with (
        LibrdkafkaLoad({"bootstrap.servers": f"{host}:9092"}, name, rate=20) as neighbour,
        contextlib.ExitStack() as stack,
    ):
        gatherings = [stack.enter_context(Gathering(c, leader, tmp_path)) for c in crowds(large)]
        neighbour.advance()
        bound = cluster.metric(pod, 9404, "topicgate_memory_bound_bytes")
        outcomes = {each.crowd.name: each.finish() for each in reversed(gatherings)}
        neighbour.verify()

    peak = peak_resident_bytes(pod)
    print(f"Peak {peak / MIB:.0f} MiB, bound {bound / MIB:.0f} MiB, limit {limit} MiB: {outcomes}")
    assert cluster.containers(cluster.gateway_pods(release, 1)) == cluster.containers([pod])
    assert all(outcomes[name].served and not outcomes[name].lost for name in ("readers", "admins"))
    # The crowds must have made it hold more than it needs at rest.
    assert 32 * MIB < peak <= bound <= limit * MIB
