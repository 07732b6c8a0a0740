"""One round of what `./dev soak` does for minutes."""

import pytest

from soak.run import Soak


@pytest.mark.footprint
@pytest.mark.parametrize(
    "tls", [pytest.param(False, marks=pytest.mark.slow), True], ids=["plaintext", "tls"]
)
def test_a_short_soak(three_kafkas, java, name, tls):
    report = Soak(three_kafkas, java, name, tls).run(seconds=0, rate=200)

    assert report.records > 0
    assert len(report.faults) == (4 if tls else 3)
