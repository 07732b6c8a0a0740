"""The figures as Markdown and JSON, with the machine that they come from."""

import dataclasses
import datetime
import json
import os
import platform
import re
import subprocess
from pathlib import Path

from bench.figures import Figure, Table
from bench.programs import Build
from harness.jars import KAFKA_VERSION

_BLOCK = re.compile(r"(?<=<!-- figures: begin -->\n).*(?=<!-- figures: end -->)", re.DOTALL)
_VERDICTS = {True: "yes", False: "**no**", None: ""}


def _version(*command: object) -> str:
    output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    return re.search(r"\d+(\.\d+)+", output)[0]


def cpu_ticks() -> list[int]:
    """Of all cores since boot, by kind. The last is the time that the host gave to others."""
    return [int(field) for field in Path("/proc/stat").read_text().split()[1:9]]


def steal_since(before: list[int]) -> str:
    spent = [now - then for now, then in zip(cpu_ticks(), before, strict=True)]
    return f"{spent[-1] / sum(spent):.1%} of the cores' time went to the host's other guests"


def describe_machine(build: Build) -> dict[str, str]:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return {
        "Date": datetime.date.today().isoformat(),
        "Hardware": f"{len(os.sched_getaffinity(0))} cores of "
        f"{model[1] if model else platform.machine()}, {memory:.0f} GiB"
        + (", in a virtual machine" if " hypervisor" in cpuinfo else ""),
        "System": f"{platform.freedesktop_os_release()['PRETTY_NAME']}, "
        f"Linux {platform.release().partition('-')[0]}",
        "Versions": f"topicgate {_version(*build.topicgate, '--version')}, "
        f"HAProxy {_version(*build.haproxy, '-v')}, OpenSSL {_version('openssl', 'version')}, "
        f"Kafka {KAFKA_VERSION}",
    }


def _number(value: float) -> str:
    if value >= 100 or value == int(value):
        return f"{value:,.0f}"
    return f"{value:.3g}" if value < 1 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _cells(figure: Figure) -> dict[str, str]:
    cells = {"": f"{figure.name} ({figure.unit})"}
    cells |= {name: _number(figure.median(name)) for name in figure.samples}
    if (ratio := figure.ratio()) is not None:
        cells[f"{figure.subject} / {figure.baseline}"] = f"**{ratio:.2f}**"
    if len(figure.samples[figure.subject]) > 1:
        cells["Spread"] = "{:.2f} to {:.2f}".format(*figure.spread())
    if target := figure.target:
        bound = f"{target.bound:g} {figure.unit}" if target.absolute else f"{target.bound:.2f}"
        bound += f" or {target.or_value:g} {figure.unit}" if target.or_value else ""
        cells |= {"Target": f"{target.relation} {bound}", "Met": _VERDICTS[figure.met()]}
    return cells


def _grid(rows: list[dict[str, str]]) -> str:
    """Padded, so that it also reads well in a terminal."""
    header = {key: key for row in rows for key in row}
    widths = {key: max(3, *(len(row.get(key, "")) for row in (header, *rows))) for key in header}
    rule = {key: "-" * (width - 1) + (":" if key else "-") for key, width in widths.items()}

    def line(row: dict[str, str]) -> str:
        cells = (f"{row.get(key, ''):{'>' if key else '<'}{size}}" for key, size in widths.items())
        return f"| {' | '.join(cells)} |\n"

    return "".join(map(line, (header, rule, *rows)))


def table_markdown(table: Table) -> str:
    rows = [_cells(figure) for figure in table.figures]
    return f"### {table.title}\n\n{_grid(rows)}"


def summary_markdown(about: dict[str, str], tables: list[Table]) -> str:
    verdicts = [figure.met() for table in tables for figure in table.figures if figure.target]
    facts = about | {"Targets met": f"{sum(verdicts)} of {len(verdicts)}"}
    return "".join(f"- {name}: {text}\n" for name, text in facts.items())


def markdown(about: dict[str, str], tables: list[Table], chart: str | None) -> str:
    image = [f"![CPU of each proxy as a share of HAProxy's]({chart})\n"] if chart else []
    return "\n".join([summary_markdown(about, tables), *image, *map(table_markdown, tables)])


def as_json(about: dict[str, str], tables: list[Table]) -> str:
    figures = [
        {"table": table.title, "ratio": figure.ratio(), "met": figure.met()}
        | dataclasses.asdict(figure)
        for table in tables
        for figure in table.figures
    ]
    return json.dumps({"about": about, "figures": figures}, indent=1, ensure_ascii=False) + "\n"


def with_figures(page: str, figures: str) -> str:
    """The page with its marked block replaced."""
    page, found = _BLOCK.subn(lambda _: f"\n{figures}\n", page)
    if not found:
        raise ValueError("the page has no block between 'figures: begin' and 'figures: end'")
    return page
