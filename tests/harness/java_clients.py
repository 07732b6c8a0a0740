"""One JVM that runs the scenarios in java_sources/ on request, to spare each test a start."""

import json
import re
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from harness.java import java_command

# These names resolve to loopback in that JVM alone.
BOOTSTRAP_HOST = "kafka.test"
BROKER_HOST_PATTERN = "b{id}.kafka.test"

_SOURCES = Path(__file__).with_name("java_sources")


class JavaError(Exception):
    """A scenario threw; the message is its stack trace."""


class JavaClients:
    """A context manager. `trace_connections` makes dialled_ports() work, at some cost in CPU.

    `program` is a folder of other scenarios, whose main class is also Driver. `java` holds further
    arguments of java_command() for it.
    """

    def __init__(self, trace_connections: bool = False, program: Path = _SOURCES, **java: Any):
        self._scratch = tempfile.TemporaryDirectory(prefix="topicgate-java-")
        self._log = Path(self._scratch.name, "clients.log")
        self._log.touch()
        hosts = Path(self._scratch.name, "hosts")
        names = ["localhost", socket.gethostname(), BOOTSTRAP_HOST]
        names += [BROKER_HOST_PATTERN.format(id=node_id) for node_id in (1, 2, 3)]
        hosts.write_text("".join(f"127.0.0.1 {name}\n" for name in names))
        options = [f"-Djdk.net.hosts.file={hosts}", f"-Djava.io.tmpdir={self._scratch.name}"]
        if trace_connections:
            logger = "org.apache.kafka.clients.NetworkClient"
            options.append(f"-Dorg.slf4j.simpleLogger.log.{logger}=debug")
        sources = sorted({_SOURCES / "Call.java", *program.glob("*.java")})
        self._command = java_command(
            "Driver", sources=sources, resources=[program], options=options, **java
        )
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        self._scratch.cleanup()

    def run(self, scenario: str, config: dict | None = None, **arguments: object) -> Any:
        """Driver.java lists the scenarios. `config` holds the Kafka client's settings."""
        if not self._process:
            with self._log.open("ab") as log:
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(
                    self._command, stdin=pipe, stdout=pipe, stderr=log, text=True
                )
        try:
            call = {"scenario": scenario, "config": config or {}, **arguments}
            print(json.dumps(call), file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline())
        except BaseException:
            # After a test's timeout, the late answer must not go to the next test.
            self._kill()
            raise
        if "error" in answer:
            raise JavaError(answer["error"])
        return answer["result"]

    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def dialled_ports(self, client_id: str) -> set[int]:
        """Every port that clients with this id have tried to connect to."""
        attempt = rf"clientId={re.escape(client_id)}\b.* Initiating connection to node \S+:(\d+) "
        return set(map(int, re.findall(attempt, self.log())))

    def _kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None
