"""How numbers are written in tables and sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

from experiments.analysis.claims import Claim


def spread(summary: Mapping[str, Any], metric: str) -> str:
    sd = summary[f"{metric}_sd"]
    return f"{summary[metric]:.2f}" if sd is None else f"{summary[metric]:.2f} ± {sd:.2f}"


def interval(bounds: Sequence[float] | None, signed: bool = False) -> str:
    sign = "+" if signed else ""
    return f"[{bounds[0]:{sign}.2f}, {bounds[1]:{sign}.2f}]" if bounds else ""


def claimed(claim: Claim | None) -> str:
    """A claim's figure as the paper gives it, or nothing."""
    if claim is None or claim.figure is None:
        return ""
    figure = f"{claim.figure:+g}" if claim.b else f"{claim.figure:g}"
    return f"{figure}%" if claim.relative else figure


def claimed_with_margin(claim: Claim) -> str:
    if claim.kind == "beats":
        return f"over {claim.figure:g}"
    words = {"same": "within ±", "no-better": "under +", "description": "± "}
    margin = f"{words[claim.kind]}{claim.margin:g}" if claim.margin and claim.kind in words else ""
    return f"{claimed(claim)} {margin}".strip()


def measured(claim: Claim, value: float | None) -> str:
    """A value in the claim's own unit."""
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value)
    figure = f"{value:+.2f}" if claim.compares else f"{value:.2f}"
    if claim.relative:
        return f"{figure}%"
    return f"{figure} s" if claim.metric.endswith("seconds") else figure


def listed(items: Sequence[str]) -> str:
    """As in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
