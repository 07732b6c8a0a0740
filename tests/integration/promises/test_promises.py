"""What was written against a release keeps working, and the files that its users stored open.

The folders here were recorded from the releases themselves. Never edit one to make a test pass,
unless the release's result was wrong. New names may be added freely.
"""

import re

import pytest

from harness import promises
from harness.promises import stored

pytestmark = pytest.mark.parametrize("release", promises.RELEASES, ids=lambda folder: folder.name)


def test_each_config_loads_and_decides_as_it_did(release):
    for file, decided in stored(release, "decisions").items():
        assert promises.decisions(release / "configs" / file) == decided, file


def test_each_setting_keeps_its_default_and_takes_what_it_took(release):
    today = promises.settings()
    for key, then in stored(release, "names")["settings"].items():
        now = today[key]
        # A source may be put before a default, as in "the cluster's value, else `false`".
        assert now["default"].endswith(then["default"]), key
        assert now["reloads"] >= then["reloads"], key
        if choices := re.findall("`.*?`", then["type"]):
            assert set(choices) <= set(re.findall("`.*?`", now["type"])), key
        elif bounds := re.fullmatch(r"(\d+) to (\d+)", then["type"]):
            least, most = map(int, now["type"].split(" to "))
            assert least <= int(bounds[1]) and int(bounds[2]) <= most, key
        else:
            assert now["type"] == then["type"], key


@pytest.mark.parametrize("kind", promises.NAMES)
def test_every_name_is_still_there(release, kind):
    assert set(stored(release, "names")[kind]) - promises.NAMES[kind]() == set()
