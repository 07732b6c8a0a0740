"""The builds of topicgate that can be measured, and the HAProxy to set beside each."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from harness.proxy import BINARY

# Only root has this folder on its PATH.
_HAPROXY = "/usr/sbin/haproxy"


@dataclass(frozen=True)
class Build:
    """A binary, or a folder with an image's files, whose libraries HAProxy then gets too."""

    path: Path = BINARY

    @property
    def topicgate(self) -> list[str]:
        binary = self.path / "usr/bin/topicgate" if self.path.is_dir() else self.path
        return [*self._loader, str(binary)]

    @property
    def haproxy(self) -> list[str]:
        return [*self._loader, _HAPROXY]

    @property
    def wrapper(self) -> list[str]:
        """Makes Proxy run this build in place of the binary under test."""
        return ["sh", "-c", f'exec {shlex.join(self.topicgate)} "$@"']

    @property
    def _loader(self) -> list[str]:
        if not self.path.is_dir():
            return []
        loader, openssl = (next(self.path.rglob(name)) for name in ("ld-linux*", "libssl.so*"))
        return [str(loader), "--library-path", str(openssl.parent)]
