"""A real broker under Kafka's own producer and consumer performance tools."""

import re
import uuid
from collections.abc import Callable
from functools import partial

from bench.figures import Figure, Table, Target
from bench.plan import Plan
from bench.rig import GIB, KIB, MIB, BenchError, Rig, Route
from harness.java import run_java
from harness.kafka_cluster import KafkaCluster
from harness.messages import Api
from harness.wire import Client

RECORD_BYTES, RECORDS = KIB, 96 * 1024
PRODUCER = ("acks=1", "linger.ms=5", f"batch.size={256 * KIB}")


def _broker_settings(plain: int, hidden: int, haproxy: int, controller: int) -> dict[str, object]:
    """HAProxy rewrites no address, so it gets a listener that advertises HAProxy's port."""

    def urls(**ports: int) -> str:
        return ",".join(f"{name}://127.0.0.1:{port}" for name, port in ports.items())

    return {
        "listeners": urls(PLAINTEXT=plain, HAPROXY=hidden, CONTROLLER=controller),
        "advertised.listeners": urls(PLAINTEXT=plain, HAPROXY=haproxy),
        "listener.security.protocol.map": ",".join(
            f"{name}:PLAINTEXT" for name in ("PLAINTEXT", "HAPROXY", "CONTROLLER")
        ),
        "controller.quorum.voters": f"1@127.0.0.1:{controller}",
        # Keeps the topic that is read whole, and the one that is written from filling the disk.
        "log.retention.bytes": 2 * RECORDS * RECORD_BYTES,
        "log.segment.bytes": 128 * MIB,
        "log.retention.check.interval.ms": 1000,
        "log.initial.task.delay.ms": 1000,
        "log.segment.delete.delay.ms": 0,
    }


def _require_advertised(route: Route, port: int) -> None:
    """Clients go where Metadata sends them, which must not be round the proxy."""
    with Client(route.port) as client:
        ports = [broker.port for broker in client.call(Api.Metadata, 12, topics=[]).brokers]
    if ports != [port]:
        raise BenchError(f"port {route.port} sends clients to {ports}, not to {port}")


def _run_tool(tool: str, route: Route, topic: str, records: int, *arguments: object) -> str:
    return run_java(
        f"org.apache.kafka.tools.{tool}",
        *("--bootstrap-server", f"127.0.0.1:{route.port}"),
        *("--topic", topic, "--num-records", records, *arguments),
    )


def _produce(route: Route, records: int, topic: str = "written") -> float:
    """Returns MiB a second."""
    options = "--record-size", RECORD_BYTES, "--throughput", -1, "--command-property", *PRODUCER
    output = _run_tool("ProducerPerformance", route, topic, records, *options)
    summary = re.search(rf"^{records} records sent, \S+ \S+ \((\S+) MB/sec.*99.9th", output, re.M)
    if not summary:
        raise BenchError(f"the producer did not send {records} records:\n{output}")
    return float(summary[1].replace(",", "."))


def _consume(route: Route, records: int) -> float:
    """Returns MiB a second, without the time taken to join the group."""
    output = _run_tool("ConsumerPerformance", route, "read", records, "--group", uuid.uuid4())
    header, *_, values = (line.split(", ") for line in output.strip().splitlines())
    summary = dict(zip(header, values, strict=False))
    if int(summary.get("data.consumed.in.nMsg", 0)) != records:
        raise BenchError(f"the consumer did not read {records} records:\n{output}")
    return float(summary["fetch.MB.sec"].replace(",", "."))


def _trial(tool: Callable[[Route, int], float], route: Route, records: int) -> dict[str, float]:
    if not route.pid:
        return {"rate": tool(route, records)}
    before = route.cpu_seconds()
    rate = tool(route, records)
    return {"rate": rate, "cpu": (route.cpu_seconds() - before) * GIB / (records * RECORD_BYTES)}


def measure_kafka(plan: Plan) -> list[Table]:
    """A third of the rounds, because each trial starts a JVM."""
    plan, records = plan.thinned(3), plan.scaled(RECORDS)
    cpu, rates = [], []
    with Rig(plan.build) as rig:
        plain, hidden, haproxy, controller = (rig.free_port() for _ in range(4))
        plan.show("starting Kafka")
        settings = _broker_settings(plain, hidden, haproxy, controller)
        rig.enter_context(KafkaCluster(tiered=False, settings=settings))
        direct = Route(plain)
        proxy = rig.topicgate(direct)
        routes = {
            "direct": direct,
            "HAProxy": rig.haproxy(Route(hidden), port=haproxy),
            "topicgate": rig.route(proxy),
        }
        _require_advertised(routes["HAProxy"], haproxy)
        _require_advertised(routes["topicgate"], proxy.broker_port(1))

        plan.show("warming Kafka up")
        _produce(direct, records, topic="read")
        _produce(direct, 1)
        _consume(direct, records)
        for name, tool in ("Kafka producer", _produce), ("Kafka consumer", _consume):
            trials = {peer: partial(_trial, tool, route, records) for peer, route in routes.items()}
            results = plan.interleave(name, trials)
            cpu.append(Figure(name, "s", results["cpu"], Target(1, "below")))
            rates.append(Figure(name, "MiB/s", results["rate"], Target(1, "at least")))
    return [
        Table("Real broker: CPU per GiB", cpu),
        Table("Real broker: throughput", rates),
    ]
