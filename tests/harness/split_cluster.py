"""A Kafka cluster whose brokers are set up differently from each other and from the controller."""

import contextlib
import signal

from harness.kafka_cluster import KafkaCluster, KafkaNode


class SplitCluster(KafkaCluster):
    """Node 1 is the controller, and a broker with auto-creation off. Node 2 is only a broker, and
    has auto-creation on and counts of its own."""

    PARTITIONS = 3

    def __init__(self, **options):
        super().__init__(2, tiered=False, **options)

    def _base_settings(self) -> dict[str, object]:
        settings = super()._base_settings()
        for key in "process.roles", "default.replication.factor":
            del settings[key]
        voter = f"1@127.0.0.1:{self.nodes[1].ports['CONTROLLER']}"
        return settings | {"controller.quorum.voters": voter, "min.insync.replicas": 1}

    def _node_settings(self, node: KafkaNode) -> dict[str, object]:
        settings = super()._node_settings(node)
        if node.id == 1:
            roles = {"process.roles": "broker,controller"}
            return settings | roles | {"auto.create.topics.enable": "false"}
        return settings | {
            "process.roles": "broker",
            "listeners": settings["advertised.listeners"],
            "num.partitions": self.PARTITIONS,
            "default.replication.factor": 2,
        }

    @contextlib.contextmanager
    def controller_frozen(self):
        process = self.nodes[1]._process
        process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            process.send_signal(signal.SIGCONT)
