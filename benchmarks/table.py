"""A measurement as one row of a Markdown table."""

from dataclasses import dataclass

HEADER = "| measure | livegrain | baseline | ratio | target | met |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Row:
    measure: str
    product: str
    baseline: str = ""
    ratio: float | None = None
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.3g}x"
        met = {None: "", True: "yes", False: "**no**"}[self.met]
        cells = self.measure, self.product, self.baseline, ratio, self.target, met
        return f"| {' | '.join(cells)} |"


def at_least(measure: str, product: str, baseline: str, ratio: float, target: float) -> Row:
    return Row(measure, product, baseline, ratio, f"{target:g}x or more", ratio >= target)


def at_most(measure: str, product: str, baseline: str, ratio: float, target: float) -> Row:
    return Row(measure, product, baseline, ratio, f"{target:g}x or less", ratio <= target)


def under(measure: str, value: float, target: float, unit: str) -> Row:
    return Row(
        measure, f"{value:.3g} {unit}", target=f"under {target:g} {unit}", met=value < target
    )
