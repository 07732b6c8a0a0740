"""A bar chart of topicgate's CPU as a share of HAProxy's, drawn by gnuplot."""

import subprocess

from bench.figures import BEST, Figure

# Each baseline's colour and legend.
_BARS = {"HAProxy": ("#9ecae1", "of its default"), BEST: ("#0072b2", "of its best set-up")}
_BAR = 0.36  # of the height of a row

_FRAME = """
set terminal {terminal} size 860,{height} font "sans,12" background "white" noenhanced
set xlabel "topicgate's CPU as a share of HAProxy's (less is better)"
set xrange [0:{right}]
set yrange [{rows} - 0.5:-0.5]
set ytics ({labels}) scale 0
set xtics nomirror
set border 1
set grid xtics linetype 1 linecolor "#e8e8e8"
set key above horizontal left Left reverse samplen 1.5 width 1
set style fill solid noborder
set arrow from 1, graph 0 to 1, graph 1 nohead dashtype 2 linecolor "#555555" front
"""


def _layers(figures: list[Figure]) -> list[tuple[str, list[tuple[float, ...]]]]:
    """Each layer's style and its points."""
    bars = {baseline: [] for baseline in _BARS}
    spreads, targets = [], []
    for row, figure in enumerate(figures):
        for baseline, y in zip(_BARS, (row - _BAR / 2, row + _BAR / 2), strict=True):
            ratio, (low, high) = figure.ratio(baseline), figure.spread(baseline)
            bars[baseline].append((ratio, y, 0, ratio, y - _BAR / 2, y + _BAR / 2))
            spreads.append((low, y, high - low, 0))
        targets.append((figure.target.bound, row + _BAR / 2))
    return [
        *(
            (f'boxxyerror linecolor "{colour}" title "{legend}"', bars[baseline])
            for baseline, (colour, legend) in _BARS.items()
        ),
        ('vectors nohead linecolor "black" title "spread"', spreads),
        ('points pointtype 13 linecolor "#d55e00" title "target"', targets),
    ]


def draw(figures: list[Figure], terminal: str = "svg") -> bytes:
    ratios = [figure.ratio() for figure in figures]
    script = _FRAME.format(
        terminal=terminal,
        height=130 + 40 * len(figures),
        right=1.15 * max(1, *ratios),
        rows=len(figures),
        labels=", ".join(f'"{figure.name}" {row}' for row, figure in enumerate(figures)),
    )
    layers = _layers(figures)
    script += "plot " + ", ".join(f'"-" with {style}' for style, _ in layers) + "\n"
    for _, points in layers:
        script += "".join(" ".join(map(str, point)) + "\n" for point in points) + "e\n"
    return subprocess.check_output(["gnuplot"], input=script.encode())
