"""All of the benchmark's crowds at once beside real producers, within the chart's memory limit.

topicgate bootstraps from the stand-in broker. That answers the crowds, for which a real cluster
would need 200,000 partitions, and passes every other client on to Kafka. Its Metadata names the
real brokers, so the producers and consumers reach those through topicgate's broker ports.
"""

import contextlib
import os
import sys
import time
from dataclasses import dataclass

import yaml

from bench.crowds import PAUSED, Crowds, Gathering, Outcome
from bench.memory_watch import MemoryWatch
from bench.programs import Build
from bench.rig import MIB, Rig, Route, Tls, raise_descriptor_limit
from bench.sections.neighbours import FOLLOW
from harness.java_clients import JavaClients
from harness.kafka_cluster import KafkaCluster
from harness.librdkafka import Librdkafka
from harness.load import JavaLoad, LibrdkafkaLoad, Load
from harness.messages import Api
from harness.proxy import ROOT, Proxy
from harness.wire import Client
from soak.cgroup import memory_cgroup

# Between a crowd's waves. It keeps the whole run well under one core.
_PAUSE_SECONDS = 30
# The most that topicgate starts by default, and so the most memory.
_WORKERS = 4


@dataclass(frozen=True)
class Report:
    records: int
    crowds: dict[str, Outcome]
    resident: int
    bound: float
    collected: float
    cgroup: str

    def __str__(self) -> str:
        return "\n".join(
            (
                f"{self.records} records acknowledged, each read once and in order",
                *(
                    f"{name}: served {outcome.served} times, {outcome.lost} disconnected"
                    for name, outcome in self.crowds.items()
                ),
                f"peak resident memory: {self.resident / MIB:.0f} MiB, where the formula allows "
                f"{self.bound / MIB:.0f}; collected: {self.collected / MIB:.0f} MiB",
                f"peak of the cgroup: {self.cgroup}; no kill",
            )
        )


def chart_memory_limit() -> int:
    values = yaml.safe_load((ROOT / "docker/helm/topicgate/values.yaml").read_text())
    limit = values["resources"]["limits"]["memory"]
    return int(limit[:-2]) << {"Mi": 20, "Gi": 30}[limit[-2:]]


def _cluster_fields(port: int) -> dict:
    with Client(port) as client:
        reply = client.call(Api.Metadata, 12, topics=[])
    brokers = [{"node_id": b.node_id, "host": b.host, "port": b.port} for b in reply.brokers]
    return {"brokers": brokers, "cluster_id": reply.cluster_id}


def _loads(rig: Rig, proxy: Proxy, java: JavaClients, name: str, rate: int) -> list[Load]:
    ca = str(rig.authority.certificate)
    common = {"bootstrap.servers": proxy.bootstrap, "security.protocol": "SSL"}
    trust = {"ssl.truststore.type": "PEM", "ssl.truststore.location": ca}
    return [
        JavaLoad(java, common | trust, f"{name}-java", rate=rate),
        LibrdkafkaLoad(common | {"ssl.ca.location": ca}, f"{name}-rd", rate=rate),
    ]


def run_crowded(
    cluster: KafkaCluster, java: JavaClients, name: str, seconds: float, rate: int
) -> Report:
    """Every crowd comes at least once. Any broken promise raises AssertionError."""
    Librdkafka(cluster.bootstrap).create_ready(f"{name}-java", f"{name}-rd")
    real_port = cluster.nodes[1].ports["PLAINTEXT"]
    maker = Crowds(lambda count: count, _cluster_fields(real_port))
    crowds = maker.all()
    raise_descriptor_limit(2 * sum(crowd.connections for crowd in crowds) + 1000)
    with (
        memory_cgroup(chart_memory_limit()) as cgroup,
        Rig(Build(), Tls.CLIENT) as rig,
        contextlib.ExitStack() as stack,
    ):
        broker = rig.broker(canned=maker.canned(crowds), paused_client=PAUSED, real_port=real_port)
        # Nobody reads the audit records, so their queue is full too.
        unread, audit = os.pipe()
        for end in unread, audit:
            rig.callback(os.close, end)
        # A busy machine may need more than the default for 3,000 handshakes.
        settings = FOLLOW | {
            "num.network.threads": _WORKERS,
            "connection.setup.timeout.ms": 300_000,
        }
        proxy = rig.topicgate(broker, settings, wrapper=cgroup.enter, stdout=audit)
        try:
            watch = stack.enter_context(MemoryWatch(proxy, interval=0.5))
            loads = [stack.enter_context(load) for load in _loads(rig, proxy, java, name, rate)]
            outcomes = _gather(stack, crowds, rig.route(proxy), rig, loads, seconds)
            records = sum(load.verify() for load in loads)
        finally:
            print(f"topicgate's log:\n{proxy.log()[-8000:]}")
            assert cgroup.kills() == 0, f"topicgate was killed at {cgroup.peak()}"
        resident = proxy.memory("VmHWM")
        report = Report(records, outcomes, resident, watch.bound, watch.collected, cgroup.peak())
        assert resident <= watch.bound, report
        for crowd in crowds:
            if crowd.well_behaved:
                assert outcomes[crowd.name].served >= crowd.connections, report
                assert outcomes[crowd.name].lost == 0, report
        return report


def _gather(stack, crowds, route: Route, rig: Rig, loads, seconds: float) -> dict[str, Outcome]:
    def advance() -> None:
        for load in loads:
            load.advance()

    advance()
    start = time.monotonic()
    gatherings = [
        stack.enter_context(Gathering(crowd.pausing(_PAUSE_SECONDS), route, rig.folder))
        for crowd in crowds
    ]
    advance()
    while (passed := time.monotonic() - start) < seconds:
        print(f"{passed:5.0f} s  {route.resident_bytes() / MIB:.0f} MiB resident", file=sys.stderr)
        time.sleep(min(10, seconds - passed))
        advance()
    # The laggards stay until the others have had their last wave.
    busy = [each for each in gatherings if each.crowd.well_behaved]
    for each in busy:
        each.dismiss()
    return {each.crowd.name: each.finish() for each in reversed(gatherings)}
