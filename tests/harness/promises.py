"""What a release showed its users, observed in a form that can be stored and compared.

tests/integration/promises has a folder for each release. To add one, copy that release's config
files and chart values into it, and run this in the release's source tree, from tests/:

    PROXY_BINARY=THE_RELEASE python -m harness.promises integration/promises/VERSION
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from harness.certificates import CertificateAuthority
from harness.kubernetes import render
from harness.messages import Api
from harness.proxy import BINARY, ROOT, Proxy
from harness.scripted_broker import ScriptedBroker
from harness.scripted_cluster import Topic
from harness.specimens import TIERING, create
from harness.waiting import PATIENCE
from harness.wire import Client

RELEASES = sorted(path.parent for path in ROOT.glob("tests/integration/promises/*/configs"))

_LIST_GROUPS = 16
_COUNTS = "--partitions 6 --replication-factor 3"
_REQUESTS = [
    f"--topic orders-eu {_COUNTS} --set compression.type=lz4",
    f"--topic orders-eu {_COUNTS} --set retention.ms=-1",
    f"--topic shop.carts.v1 {_COUNTS} --set cleanup.policy=compact",
    "--topic shop.clicks.v2 --partitions 64 --replication-factor 1",
    f"--topic diskless-logs {_COUNTS}",
    f"--topic tmp-1 {_COUNTS} --set remote.storage.enable=false",
    f"--topic billing.invoices.v1 {_COUNTS} --principal alice --client-id deployer",
    f"--topic billing.invoices.v1 {_COUNTS} --principal billing",
    "--topic __consumer_offsets",
    "--group billing --set errors.deadletterqueue.topic.name=__lost",
]
_DECISION = [
    "outcome",
    "mode",
    "configs",
    "partitions",
    "replication_factor",
    "error_code",
    "decided_by",
]


def _run(*arguments, variables: dict | None = None) -> subprocess.CompletedProcess:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("TOPICGATE_")}
    return subprocess.run(
        [BINARY, *arguments],
        env=inherited | (variables or {}),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def _fields(value, path: str = "") -> set[str]:
    """The path and the type of all that a JSON value holds."""
    if isinstance(value, dict):
        return {found for key in value for found in _fields(value[key], f"{path}.{key}")}
    if isinstance(value, list):
        return {f"{path}: list", *(found for item in value for found in _fields(item, path + "[]"))}
    return {f"{path}: {type(value).__name__}"}


def decisions(config: Path) -> dict:
    """The exit status of `check`, and what `explain` decides for each sample request."""
    # The Compose policy gets its address from a variable.
    variables = {"TOPICGATE_BOOTSTRAP_SERVERS": "localhost:9092"}
    found = {"check": _run("check", "--config", config, variables=variables).returncode}
    for request in _REQUESTS:
        done = _run("explain", "--json", "--config", config, *request.split())
        assert done.stdout, done.stderr
        answer = json.loads(done.stdout)
        found[request] = {"exit": done.returncode} | {key: answer[key] for key in _DECISION}
    return found


def settings() -> dict:
    rows = r"^\| `([\w.]+)` \| (.*?) \| (.*?) \| (yes|) \| "
    return {
        key: {"type": kind, "default": default, "reloads": bool(reloads)}
        for key, kind, default, reloads in re.findall(rows, _run("--settings-page").stdout, re.M)
    }


def _flags() -> set[str]:
    return {
        f"{command} {flag}".strip()
        for command in ("", "serve", "check", "explain", "scan")
        for flag in re.findall(r"^  (?:-\w,)?(--[\w-]+)", _run(*command.split(), "-h").stdout, re.M)
    }


def _commands() -> set[str]:
    """Exit statuses, and the fields of the JSON that is printed."""
    tier = "--override classic.remote.storage.force.enable=true"
    deny = "--override rules=r --override rules.r.deny=true"
    found = set()
    with ScriptedBroker() as broker:
        broker.versions[_LIST_GROUPS] = (0, 5)
        broker.probe_hooks[_LIST_GROUPS] = lambda _: {"groups": []}
        broker.state.topics["orders"] = Topic()
        variables = {"TOPICGATE_BOOTSTRAP_SERVERS": broker.address}
        for command in (
            "--help",
            "--version",
            "--no-such-flag",
            "serve --override no.such.setting=1",
            "check",
            "check --override log.level=loud",
            "check --cluster --override auto.create.topics.mode=deny",
            "check --cluster --override broker.ids=7",
            "explain",
            f"explain --json --topic orders {tier}",
            f"explain --json --topic orders {deny}",
            "scan",
            f"scan --json {tier}",
            f"scan --json {deny}",
        ):
            done = _run(*command.split(), variables=variables)
            found.add(f"{command}: exit {done.returncode}")
            if "--json" in command:
                name = command.split()[0]
                found |= _fields(json.loads(done.stdout), name)
    return found


def _variables() -> set[str]:
    variables = {"TOPICGATE_RULES": "a-b_c", "TOPICGATE_RULES_A___B__C_DENY": "true"}
    done = _run("explain", "--topic", "orders", variables=variables)
    return {f"{' '.join(variables)}: exit {done.returncode}"}


def _serving() -> set[str]:
    """Audit and log fields, series with their labels and types, and the admin routes."""
    with tempfile.TemporaryDirectory() as folder, ScriptedBroker() as broker:
        authority = CertificateAuthority(Path(folder))
        chosen = {"bootstrap.servers": broker.address, "num.network.threads": 1}
        chosen |= {"log.format": "json"} | TIERING | authority.server().settings("listener")
        with Proxy(chosen) as proxy, Client(proxy.port, tls=authority.client_context()) as client:
            client.call(Api.Metadata, 12, topics=[])
            create(client, "orders")
            found = _fields(proxy.audit(1)[0], "audit")
            found |= _fields(json.loads(proxy.wait_log("listening on")), "log")
            found |= {f"GET {p}: {proxy.get(p)[0]}" for p in ("/livez", "/readyz", "/metrics")}
            found |= set(re.findall(r"^# TYPE (.*)", proxy.get("/metrics")[2], re.M))
            for metric, labels, _ in proxy.samples():
                open_ended = {"api", "le", "version"}
                shown = (key if key in open_ended else f"{key}={labels[key]}" for key in labels)
                found.add(f"{metric}{{{','.join(sorted(shown))}}}")
    return found


NAMES = {"flags": _flags, "commands": _commands, "variables": _variables, "serving": _serving}


def manifests(values: Path) -> dict:
    """What the chart renders from a values file, by kind and name."""
    given = yaml.safe_load(values.read_text())
    given["bootstrapServers"] = given.get("bootstrapServers") or ["kafka:9092"]
    return {f"{each['kind']} {each['metadata']['name']}": each for each in render(given)}


def stored(release: Path, name: str) -> dict:
    return json.loads((release / f"{name}.json").read_text())


def _store(release: Path, name: str, groups: dict) -> None:
    """One line for each entry, so that a file can be read and searched."""

    def entries(group) -> str:
        if isinstance(group, set):
            return "[\n" + ",\n".join(f"    {json.dumps(each)}" for each in sorted(group)) + "\n  ]"
        lines = (f"    {json.dumps(key)}: {json.dumps(value)}" for key, value in group.items())
        return "{\n" + ",\n".join(lines) + "\n  }"

    body = ",\n".join(f"  {json.dumps(key)}: {entries(group)}" for key, group in groups.items())
    (release / f"{name}.json").write_text(f"{{\n{body}\n}}\n")


def _record(release: Path) -> None:
    configs, values = (sorted((release / name).iterdir()) for name in ("configs", "chart"))
    _store(release, "decisions", {file.name: decisions(file) for file in configs})
    _store(release, "names", {"settings": settings()} | {k: read() for k, read in NAMES.items()})
    _store(release, "manifests", {file.name: manifests(file) for file in values})


if __name__ == "__main__":
    _record(Path(sys.argv[1]))
