"""Prints `N passed, N failed` for a folder of results, and exits with 1 unless all passed."""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

DOCTEST_TOTALS = re.compile(r"test cases: +\d+ \| +(\d+) passed \| +(\d+) failed")
# Stages whose tests are counted one by one, with the files that they leave.
REPORTS = {"test": ("unit.json", "integration.xml"), "kubernetes": ("kubernetes.xml",)}


def count_pytest(report: Path) -> Counter[str]:
    """A skipped test proves nothing, so it counts as failed."""
    return Counter(
        "failed" if {"failure", "error", "skipped"} & {child.tag for child in case} else "passed"
        for case in ElementTree.parse(report).iter("testcase")
    )


def count_meson(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for program in map(json.loads, report.read_text().splitlines()):
        succeeded = program["result"] == "OK"
        totals = DOCTEST_TOTALS.search(program.get("stdout") or "")
        passed, failed = map(int, totals.groups()) if totals else (int(succeeded), 0)
        # A sanitizer can fail a program whose cases all passed.
        counts.update(passed=passed, failed=max(failed, int(not succeeded)))
    return counts


def count_stage(folder: Path, name: str, succeeded: bool) -> Counter[str]:
    counts = Counter(passed=int(succeeded and name not in REPORTS and name != "install"))
    for report in (folder / file for file in REPORTS.get(name, ())):
        if not report.exists():
            counts.update(failed=1)
        else:
            counts += count_pytest(report) if report.suffix == ".xml" else count_meson(report)
    counts["failed"] = max(counts["failed"], int(not succeeded))
    return counts


def main(folder: Path) -> int:
    total: Counter[str] = Counter()
    for name, status in map(str.split, (folder / "stages").read_text().splitlines()):
        counts = count_stage(folder, name, status == "0")
        if counts["failed"]:
            print(f"Failures in stage {name}: {counts['failed']}")
        total += counts
    print(f"{total['passed']} passed, {total['failed']} failed")
    return int(total["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
