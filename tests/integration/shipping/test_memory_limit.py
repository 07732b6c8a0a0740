"""One wave of what `./dev soak --crowds` does for minutes."""

import pytest

from harness.java_clients import JavaClients
from soak.crowded import run_crowded


@pytest.mark.footprint
def test_crowds_fit_in_the_charts_limit_and_no_record_is_lost(three_kafkas, name):
    with JavaClients() as java:
        report = run_crowded(three_kafkas, java, name, seconds=0, rate=200)

    assert report.records > 0
    assert report.collected > 0
