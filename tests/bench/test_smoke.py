"""Keeps the benchmark working. It asserts nothing about time."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from bench.figures import Figure, Target
from bench.report import with_figures
from harness.proxy import ROOT


@pytest.mark.footprint
def test_a_quick_run_measures_and_reports(tmp_path):
    sections = ["loads", "memory", "tls", "calls", "growth", "workers", "neighbours"]
    command = [sys.executable, "-m", "bench", "--quick", "--output", tmp_path, "--only", *sections]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}, check=True)

    figures = json.loads((tmp_path / "performance.json").read_text())["figures"]
    samples = {(figure["table"], figure["name"]): figure["samples"] for figure in figures}
    assert len(samples["Throughput", "produce-1MiB"]) == 6
    assert samples["Bytes moved by splice", "produce-1MiB"]["topicgate"][0] > 0
    assert samples["System calls per round trip", "small-1conn"]["topicgate"][0] > 3
    assert (
        "fetch-1x1MiB, TLS" in ElementTree.parse(tmp_path / "performance.svg").getroot().itertext()
    )

    table = (tmp_path / "performance.md").read_text()
    assert all(figure["name"] in table for figure in figures)
    page = (ROOT / "docs/performance.md").read_text()
    assert table in with_figures(page, table)
    assert with_figures(with_figures(page, table), "") == with_figures(page, "")


def test_a_figure_is_judged_by_its_medians():
    samples = {"HAProxy": [10, 10, 20], "topicgate": [4, 9, 6]}

    def figure(target: Target) -> Figure:
        return Figure("load", "µs", samples, target)

    assert figure(Target(1)).ratio() == 0.6
    assert figure(Target(1)).spread() == (0.3, 0.9)
    assert figure(Target(0.6)).met()
    assert not figure(Target(0.6, "below")).met()
    assert not figure(Target(1, "at least")).met()
    assert figure(Target(0.5, or_value=6)).met()
    assert not figure(Target(0.5, or_value=5)).met()
    assert not figure(Target(5, absolute=True)).met()
