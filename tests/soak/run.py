"""One soak run. Any broken promise raises AssertionError."""

import itertools
import sys
import time
from collections import Counter
from dataclasses import dataclass

from harness.java_clients import JavaClients
from harness.kafka_cluster import KafkaCluster
from harness.librdkafka import Librdkafka
from harness.load import JavaLoad, LibrdkafkaLoad, Load
from harness.proxy import Proxy
from harness.waiting import wait_until
from harness.wire import Client

_MIB = 1 << 20
# What the allocator and the buffer pools may keep after a peak.
_MEMORY_ALLOWANCE = 4 * _MIB
_NO_CAUSE_HERE = ("bad_request", "bad_reply", "refused_api", "limit", "internal_error")


@dataclass(frozen=True)
class Footprint:
    memory: int
    # Apart from the pipes for splicing, which each worker opens when it first needs one.
    descriptors: int


@dataclass(frozen=True)
class Report:
    records: int
    faults: Counter[str]
    before: Footprint
    after: Footprint
    peak_memory: int

    def __str__(self) -> str:
        return "\n".join(
            (
                f"{self.records} records acknowledged, each read once and in order",
                "faults: " + ", ".join(f"{count} x {name}" for name, count in self.faults.items()),
                f"idle memory: {self.before.memory / _MIB:.1f} MiB before, "
                f"{self.after.memory / _MIB:.1f} after; peak {self.peak_memory / _MIB:.1f}",
                f"idle descriptors: {self.before.descriptors} before, "
                f"{self.after.descriptors} after",
            )
        )


class Soak:
    """Uses topics that start with `name`. For `tls` the cluster needs KafkaSecurity."""

    def __init__(self, cluster: KafkaCluster, java: JavaClients, name: str, tls: bool):
        self._cluster, self._java, self._name, self._tls = cluster, java, name, tls
        self._direct = Librdkafka(cluster.bootstrap, {"log_level": 0})
        self._victims = itertools.cycle(cluster.nodes.values())
        self._retentions = itertools.count(3_600_000)
        self._loads: list[Load] = []
        self._proxy = Proxy({"bootstrap.servers": cluster.address("SSL" if tls else "PLAINTEXT")})
        common = {"bootstrap.servers": self._proxy.bootstrap}
        self._java_config = common | {"delivery.timeout.ms": 300_000}
        self._librdkafka_config = dict(common)
        if tls:
            self._authority = cluster.security.authority
            self._set_up_tls()

    def run(self, seconds: float, rate: int) -> Report:
        """Causes each kind of fault at least once, however short the time."""
        with self._proxy:
            self._carry(f"{self._name}-warm-up", rate, lambda: None)
            before = self._idle_footprint()
            faults: Counter[str] = Counter()
            records = self._carry(self._name, rate, lambda: self._cause_faults(seconds, faults))
            after = self._idle_footprint()
            report = Report(records, faults, before, after, self._proxy.memory("VmHWM"))
            assert after.descriptors == before.descriptors, report
            assert after.memory <= before.memory + _MEMORY_ALLOWANCE, report
            for reason in _NO_CAUSE_HERE:
                assert self._proxy.metric("connections_closed_total", reason=reason) == 0, reason
            return report

    def _carry(self, name: str, rate: int, meanwhile) -> int:
        self._direct.create_ready(f"{name}-java", f"{name}-rd")
        with (
            JavaLoad(self._java, self._java_config, f"{name}-java", rate=rate) as java,
            LibrdkafkaLoad(self._librdkafka_config, f"{name}-rd", rate=rate) as librdkafka,
        ):
            self._loads = [java, librdkafka]
            self._advance()
            meanwhile()
            return java.verify() + librdkafka.verify()

    def _advance(self) -> None:
        for load in self._loads:
            load.advance()

    def _cause_faults(self, seconds: float, counts: Counter[str]) -> None:
        start = time.monotonic()
        while not counts or time.monotonic() - start < seconds:
            # The last process lives through the second half, so that a leak has time to show.
            young = not counts or time.monotonic() - start < seconds / 2
            faults = {"proxy killed": self._proxy.restart} if young else {}
            faults |= {"broker killed": self._kill_broker, "policy reloaded": self._reload_policy}
            faults |= {"certificate rotated": self._rotate_certificate} if self._tls else {}
            for name, cause in faults.items():
                print(f"{time.monotonic() - start:5.0f} s  {name}", file=sys.stderr)
                cause()
                counts[name] += 1
                self._advance()

    def _kill_broker(self) -> None:
        def in_sync() -> bool:
            topics = [self._direct.partitions(load.topic) for load in self._loads]
            return all(len(partition.isrs) == 3 for topic in topics for partition in topic.values())

        victim = next(self._victims)
        victim.kill()
        self._advance()
        victim.start()
        wait_until(in_sync, f"node {victim.id} to catch up", 180)

    def _reload_policy(self) -> None:
        retention = str(next(self._retentions))
        self._proxy.reload({"rules": "soak", "rules.soak.force.retention.ms": retention})
        client = Librdkafka(self._proxy.bootstrap, self._librdkafka_config)

        def in_force() -> bool:
            client.create(f"{self._name}-dry-run", validate_only=True)
            return self._proxy.audit(at_least=1)[-1]["changes"][0]["new"] == retention

        wait_until(in_force, "the new rule to apply")

    def _set_up_tls(self) -> None:
        ca = str(self._authority.certificate)
        self._java_config |= {"security.protocol": "SSL", "ssl.truststore.type": "PEM"}
        self._java_config["ssl.truststore.location"] = ca
        self._librdkafka_config |= {"security.protocol": "SSL", "ssl.ca.location": ca}
        self._install_certificate()
        self._proxy.configure(
            {
                "listener.ssl.certificate.location": self._proxy.directory / "tls" / "certificate",
                "listener.ssl.key.location": self._proxy.directory / "tls" / "key",
                "upstream.security.protocol": "SSL",
                "upstream.ssl.ca.location": ca,
            }
        )

    def _install_certificate(self) -> bytes:
        """Swaps both files at once through a symbolic link, as Kubernetes does."""
        identity = self._authority.server()
        folder = self._proxy.directory / identity.certificate.stem
        folder.mkdir()
        (folder / "certificate").symlink_to(identity.certificate)
        (folder / "key").symlink_to(identity.key)
        link = self._proxy.directory / "tls.new"
        link.symlink_to(folder)
        link.replace(self._proxy.directory / "tls")
        return identity.der()

    def _rotate_certificate(self) -> None:
        new = self._install_certificate()

        def presented() -> bytes:
            with Client(self._proxy.port, tls=self._authority.client_context()) as client:
                return client.socket.getpeercert(binary_form=True)

        wait_until(lambda: presented() == new, "the new certificate to be served")

    def _idle_footprint(self) -> Footprint:
        for gauge in "connections_active", "buffered_bytes", "collected_bytes":
            self._proxy.wait_metric(gauge, 0)
        # The probe and the admin port each hold a socket for a moment.
        counts = []
        for _ in range(10):
            counts.append(sum(not name.startswith("pipe:") for name in self._proxy.descriptors()))
            time.sleep(0.05)
        return Footprint(self._proxy.memory(), min(counts))
