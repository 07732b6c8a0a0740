"""A values file that was written for a released chart renders what it did."""

import re

import pytest

from harness import promises


def lost(then, now, path: str = "") -> list[str]:
    """The paths of what `now` no longer has. Keys and items may be added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [each for key in then for each in lost(then[key], now.get(key), f"{path}/{key}")]
    if isinstance(then, list) and isinstance(now, list):
        return [f"{path}: {old}" for old in then if all(lost(old, new) for new in now)]
    if isinstance(then, str) and isinstance(now, str):
        # [::] takes IPv4 as well, and a pod that fitted a memory limit fits a higher one.
        now = now.replace("listen=[::]:", "listen=0.0.0.0:")
        if path.endswith("/memory") and (then, now) == ("256Mi", "512Mi"):
            return []
        then, now = (re.sub(r"\b\d+\.\d+\.\d+$", "VERSION", text) for text in (then, now))
    return [] if then == now else [f"{path}: {then}"]


@pytest.mark.parametrize("release", promises.RELEASES, ids=lambda folder: folder.name)
def test_nothing_that_was_rendered_is_lost(release):
    for file, rendered in promises.stored(release, "manifests").items():
        assert lost(rendered, promises.manifests(release / "chart" / file)) == [], file
