"""What a measurement yields, and how it is judged."""

import operator
from dataclasses import dataclass
from statistics import median

_RELATIONS = {"at most": operator.le, "below": operator.lt, "at least": operator.ge}

# As a figure's baseline: the set-up of HAProxy that has the lowest median.
BEST = "best"
# The title of the table that leads the report and is drawn as a chart.
HEADLINE = "CPU beside HAProxy"

# One value for each round, by the name of what was measured.
Samples = dict[str, list[float]]


def times(samples: Samples, factor: float) -> Samples:
    return {name: [value * factor for value in values] for name, values in samples.items()}


@dataclass(frozen=True)
class Target:
    """A bound on a figure's ratio or, if `absolute`, on its subject's own value.

    A value up to `or_value` meets the target whatever the ratio is.
    """

    bound: float
    relation: str = "at most"
    absolute: bool = False
    or_value: float | None = None


@dataclass(frozen=True)
class Figure:
    name: str
    unit: str
    samples: Samples
    target: Target | None = None
    subject: str = "topicgate"
    baseline: str = "HAProxy"

    def median(self, column: str) -> float:
        return median(self.samples[column])

    def ratio(self, baseline: str | None = None) -> float | None:
        column = self._column(baseline or self.baseline)
        return self.median(self.subject) / self.median(column) if column else None

    def spread(self, baseline: str | None = None) -> tuple[float, float]:
        """The lowest and the highest round: as ratios where there is a baseline."""
        values = self.samples[self.subject]
        if column := self._column(baseline or self.baseline):
            values = [a / b for a, b in zip(values, self.samples[column], strict=True)]
        return min(values), max(values)

    def met(self) -> bool | None:
        """Judged to the two decimals that the table shows."""
        if not self.target:
            return None
        if self.target.or_value and self.median(self.subject) <= self.target.or_value:
            return True
        value = self.median(self.subject) if self.target.absolute else self.ratio()
        return value is not None and _RELATIONS[self.target.relation](
            round(value, 2), self.target.bound
        )

    def _column(self, baseline: str) -> str | None:
        """The column to divide by, if there is one."""
        if baseline == BEST:
            baseline = min((name for name in self.samples if "HAProxy" in name), key=self.median)
        return baseline if min(self.samples.get(baseline, [0])) > 0 else None


@dataclass(frozen=True)
class Table:
    title: str
    figures: list[Figure]
