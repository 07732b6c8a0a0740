"""Where the programs of a measurement run: on loopback, or at the two ends of a veth pair."""

import contextlib
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

MTU = 1500


@dataclass(frozen=True)
class Site:
    host: str = "127.0.0.1"
    # Runs a command in the site's network namespace.
    enter: Sequence[str] = ()


@dataclass(frozen=True)
class Network:
    """The clients and the broker are at `ends`, and the proxies in the `middle`."""

    ends: Site = Site()
    middle: Site = Site()


LOOPBACK = Network()


@contextlib.contextmanager
def _namespace(*unshare: str) -> Iterator[tuple[int, list[str]]]:
    """Yields the process that keeps it alive, and the command that enters it."""
    command = [*unshare, "sh", "-c", "echo ready; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        if not keeper.stdout.readline():
            raise subprocess.CalledProcessError(keeper.wait(), command)
        enter = ["nsenter", f"--target={keeper.pid}", "--user", "--net", "--preserve-credentials"]
        yield keeper.pid, enter


@contextlib.contextmanager
def veth_pair() -> Iterator[Network]:
    """Two new namespaces that reach only each other. This needs no privileges."""
    with (
        _namespace("unshare", "--map-root-user", "--net") as (_, ends),
        _namespace(*ends, "unshare", "--net") as (middle_pid, middle),
    ):
        network = Network(Site("192.0.2.1", ends), Site("192.0.2.2", middle))
        pair = f"ip link add wire type veth peer name wire netns {middle_pid}"
        subprocess.run([*ends, *pair.split()], check=True)
        for site in network.ends, network.middle:
            steps = f"address add {site.host}/24 dev wire\nlink set wire mtu {MTU} up\n"
            subprocess.run([*site.enter, "ip", "-batch", "-"], input=steps, text=True, check=True)
        yield network
