"""The last release's binary and chart, from the repository's history."""

import os
from pathlib import Path

from harness.cache import cached
from harness.commands import run

COMMIT = "23c5677"
IMAGE = {"repository": "topicgate", "tag": COMMIT}


def source() -> Path:
    def unpack(folder: Path) -> None:
        run("git", "archive", "--output", folder / "source.tar", COMMIT)
        run("tar", "-xf", "source.tar", cwd=folder)

    return cached(f"source-{COMMIT}", unpack)


def binary() -> Path:
    """RELEASED_BINARY names one that is built already."""

    def build(folder: Path) -> None:
        run("meson", "setup", folder, source())
        run("ninja", "-C", folder, "topicgate", timeout=None)

    given = os.environ.get("RELEASED_BINARY")
    return Path(given) if given else cached(f"build-{COMMIT}", build) / "topicgate"
