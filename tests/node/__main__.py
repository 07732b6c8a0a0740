"""Starts the node and Kafka, and runs the tests. `run` starts this inside `isolate`."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from harness.certificates import CertificateAuthority
from harness.commands import run
from harness.kafka_cluster import KafkaCluster
from harness.kafka_security import KafkaSecurity
from harness.proxy import BINARY
from node import daemons, images


def main(arguments: list[str]) -> int:
    started = time.monotonic()
    os.environ["KUBECONFIG"] = str(daemons.KUBECONFIG)
    for variable in ("KUBECACHEDIR", "HELM_CACHE_HOME"):
        os.environ[variable] = str(daemons.FOLDER / "cache")
    daemons.start_control_plane()
    daemons.start_runtime()
    images.load_programs("pause:test", ["sleep"], ["sleep", "infinity"])
    images.load_programs("application:test", ["sh", "sleep", "seq", "kcat"], ["sh"])
    if "--quick" in arguments:
        images.load_assembled(f"topicgate:{run(BINARY, '--version').split()[1]}", BINARY)
        tests = "tests/node/test_injection.py"
    else:
        images.load_archive(Path(os.environ["IMAGE_ARCHIVE"]))
        tests = "tests/node"
    daemons.start_node()
    # With Kafka's backlog of 50, most of a crowd that connects at once would time out.
    backlog = {"socket.listen.backlog.size": 4096}
    security = KafkaSecurity(CertificateAuthority(daemons.FOLDER / "kafka-authority"))
    with KafkaCluster(nodes=3, host=daemons.ADDRESS, security=security, settings=backlog) as kafka:
        os.environ["KAFKA"] = kafka.bootstrap
        os.environ["KAFKA_SASL"] = kafka.address("SASL_PLAINTEXT")
        print(f"The node and Kafka are up after {time.monotonic() - started:.0f} s.", flush=True)
        for_pytest = [each for each in arguments if each not in ("--keep", "--quick")]
        status = subprocess.call([sys.executable, "-m", "pytest", tests, *for_pytest])
        if "--keep" in arguments:
            keep()
    return status


def keep() -> None:
    """Never returns: `isolate` ends this process at Ctrl-C."""
    shell = daemons.FOLDER / "shell"
    names = ("PATH", "KUBECONFIG", "KUBECACHEDIR", "HELM_CACHE_HOME", "KAFKA", "TMPDIR")
    variables = shlex.join(f"{name}={os.environ[name]}" for name in names)
    shell.write_text(f'exec env -i HOME="$HOME" TERM="$TERM" {variables} bash --norc "$@"\n')
    print("The node runs until Ctrl-C. For a shell with kubectl, helm and $KAFKA, run as root:")
    print(f"  {os.environ['ENTER_NODE']} sh {shell}", flush=True)
    while True:
        os.wait()  # Process 1 inherits the containers' shims.


sys.exit(main(sys.argv[1:]))
