"""Runs Kafka's own Java classes and the tests' Java programs."""

import hashlib
import subprocess
from collections.abc import Sequence
from pathlib import Path

from harness.cache import cached
from harness.jars import kafka_jars

# These JVMs are short-lived and share few cores, so start-up time matters more than peak speed.
_JVM_OPTIONS = ("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")


def java_command(
    main: str,
    *,
    sources: Sequence[Path] = (),
    jars: Path | None = None,
    log_level: str = "warn",
    options: Sequence[str] = (),
    resources: Sequence[Path] = (),
    jdk: Path | None = None,
) -> list[str]:
    """The command that runs class `main`, from `sources` or from `jars` (default: Kafka's).

    `resources` are further folders for the class path. `jdk` replaces the one on PATH.
    """
    jars = jars or kafka_jars()
    classpath = [*map(str, resources), f"{jars}/*"]
    if sources:
        classpath.insert(0, str(_compiled(sources, jars, jdk)))
    return [
        _tool("java", jdk),
        *_JVM_OPTIONS,
        f"-Dorg.slf4j.simpleLogger.defaultLogLevel={log_level}",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS",
        *options,
        *("-cp", ":".join(classpath), main),
    ]


def run_java(
    main: str | Path,
    *arguments: object,
    jars: Path | None = None,
    stdin: str = "",
    timeout: float = 180,
) -> str:
    """Runs a class from the jars, or a one-file program, and returns its standard output."""
    if isinstance(main, Path):
        command = java_command(main.stem, sources=[main], jars=jars)
    else:
        command = java_command(main, jars=jars)
    result = subprocess.run(
        [*command, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    if result.returncode != 0:
        output = result.stdout[-4000:] + result.stderr[-4000:]
        raise RuntimeError(f"{main} exited with {result.returncode}:\n{output}")
    return result.stdout


def _tool(name: str, jdk: Path | None) -> str:
    return str(jdk / "bin" / name) if jdk else name


def _compiled(sources: Sequence[Path], jars: Path, jdk: Path | None) -> Path:
    digest = hashlib.sha256(jars.name.encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())

    def compile_into(folder: Path) -> None:
        jvm = [f"-J{option}" for option in _JVM_OPTIONS]
        arguments = ["-proc:none", "-cp", f"{jars}/*", "-d", folder, *sources]
        subprocess.run([_tool("javac", jdk), *jvm, *arguments], check=True)

    return cached(f"classes-{digest.hexdigest()[:16]}", compile_into)
