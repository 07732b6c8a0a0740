"""The builds of topicgate that can be measured, and the HAProxy to set beside each."""

import hashlib
import json
import re
import shlex
import subprocess
import tarfile
from argparse import ArgumentTypeError
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from harness.cache import cached
from harness.proxy import BINARY

# Only root has this folder on its PATH.
_HAPROXY = "/usr/sbin/haproxy"


def _unpack_image(archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as saved:
        for layer in json.load(saved.extractfile("manifest.json"))[0]["Layers"]:
            files = saved.extractfile(layer).read()
            subprocess.run(["tar", "--extract", "--directory", folder], input=files, check=True)


@dataclass(frozen=True)
class Build:
    """A binary, or a folder with an image's files, whose libraries HAProxy then gets too."""

    path: Path = BINARY

    @classmethod
    def named(cls, text: str) -> Self:
        """Also takes an image's archive, as `./dev image` or `docker save` writes it."""
        path = Path(text).resolve()
        if not path.exists():
            raise ArgumentTypeError(f"there is no file {text}")
        if path.suffix != ".tar":
            return cls(path)
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        return cls(cached(f"image-{digest}", partial(_unpack_image, path)))

    def openssl_version(self) -> str:
        """That of the library which this build's HAProxy loads, as its topicgate does."""
        facts = subprocess.check_output([*self.haproxy, "-vv"], text=True)
        return re.search(r"Running on OpenSSL version : OpenSSL (\S+)", facts)[1]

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
