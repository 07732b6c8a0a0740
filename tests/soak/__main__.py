import argparse
import contextlib
import io
import tempfile
from pathlib import Path

from harness.certificates import CertificateAuthority
from harness.java_clients import JavaClients
from harness.kafka_cluster import KafkaCluster
from harness.kafka_security import KafkaSecurity
from soak.crowded import run_crowded
from soak.run import Soak

parser = argparse.ArgumentParser(
    prog="./dev soak", description="Checks that faults lose no record."
)
parser.add_argument("--seconds", type=int, default=600, help="how long to cause faults (600)")
kinds = parser.add_mutually_exclusive_group()
kinds.add_argument("--tls", action="store_true", help="on both sides, with rotating certificates")
kinds.add_argument(
    "--crowds",
    action="store_true",
    help="in place of faults, crowds of demanding clients, within the chart's memory limit",
)
parser.add_argument("--rate", type=int, default=200, help="records a second, per producer (200)")
options = parser.parse_args()
if options.seconds < 1 or options.rate < 1:
    parser.error("--seconds and --rate must be at least 1")

with tempfile.TemporaryDirectory(prefix="topicgate-soak-") as folder:
    security = KafkaSecurity(CertificateAuthority(Path(folder))) if options.tls else None
    with KafkaCluster(nodes=3, security=security) as cluster, JavaClients() as java:
        try:
            with contextlib.redirect_stdout(io.StringIO()) as proxy_log:
                if options.crowds:
                    report = run_crowded(cluster, java, "soak", options.seconds, options.rate)
                else:
                    soak = Soak(cluster, java, "soak", tls=options.tls)
                    report = soak.run(options.seconds, options.rate)
        except AssertionError:
            print(proxy_log.getvalue())
            raise
print(report)
