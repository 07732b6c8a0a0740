"""A memory limit such as a container has: a cgroup below our own, in either version."""

import contextlib
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

_MOUNT = Path("/sys/fs/cgroup")


class Cgroup:
    def __init__(self, folder: Path):
        self._folder = folder
        self._v2 = (folder / "cgroup.controllers").exists()
        # A command that runs its arguments inside.
        self.enter = ["sh", "-ec", 'echo $$ >"$0"; exec "$@"', str(folder / "cgroup.procs")]

    def limit(self, size: int) -> None:
        if self._v2:
            values = {"memory.max": size, "memory.swap.max": 0}
        else:
            # Version 1 counts socket buffers apart, and only once they have a limit.
            values = {"memory.limit_in_bytes": size, "memory.swappiness": 0}
            values["memory.kmem.tcp.limit_in_bytes"] = 1 << 40
        for name, value in values.items():
            # A kernel without swap lacks the file, and has no need of it.
            if "swap" not in name or (self._folder / name).exists():
                (self._folder / name).write_text(str(value))

    def kills(self) -> int:
        events = self._folder / ("memory.events" if self._v2 else "memory.oom_control")
        return int(re.search(r"^oom_kill (\d+)", events.read_text(), re.MULTILINE)[1])

    def peak(self) -> str:
        def mebibytes(name: str) -> str:
            return f"{int((self._folder / name).read_text()) >> 20} MiB"

        if self._v2:
            return f"{mebibytes('memory.peak')} with socket buffers"
        sockets = mebibytes("memory.kmem.tcp.max_usage_in_bytes")
        return f"{mebibytes('memory.max_usage_in_bytes')}, and {sockets} of socket buffers apart"


@contextlib.contextmanager
def _child(parent: Path) -> Iterator[Path]:
    folder = parent / f"topicgate-{uuid.uuid4().hex[:8]}"
    try:
        folder.mkdir()
    except OSError as error:
        hint = "run as root, or under `systemd-run --user --scope --property Delegate=yes`"
        raise RuntimeError(f"cannot make a cgroup in {parent}: {hint}") from error
    try:
        yield folder
    finally:
        folder.rmdir()


def _move_processes(source: Path, target: Path) -> None:
    while pids := (source / "cgroup.procs").read_text().split():
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                (target / "cgroup.procs").write_text(pid)


@contextlib.contextmanager
def _limits_for_children(own: Path) -> Iterator[None]:
    """Version 2 allows them only to a cgroup with no process of its own, so those step aside."""
    control = own / "cgroup.subtree_control"
    with contextlib.ExitStack() as undo:
        if "memory" not in control.read_text().split():
            aside = undo.enter_context(_child(own))
            undo.callback(_move_processes, aside, own)
            _move_processes(own, aside)
            control.write_text("+memory")
            undo.callback(control.write_text, "-memory")
        yield


@contextlib.contextmanager
def memory_cgroup(size: int) -> Iterator[Cgroup]:
    """The processes inside must have ended before the block does."""
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    paths = {kind: path.lstrip("/") for _, kind, path in (line.split(":", 2) for line in lines)}
    with contextlib.ExitStack() as stack:
        if "memory" in paths:
            own = _MOUNT / "memory" / paths["memory"]
        else:
            own = _MOUNT / paths[""]
            stack.enter_context(_limits_for_children(own))
        cgroup = Cgroup(stack.enter_context(_child(own)))
        cgroup.limit(size)
        yield cgroup
