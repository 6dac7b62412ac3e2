"""Verdicts for programs: as JSON, and as rows of CSV."""

from dataclasses import asdict
from typing import Any

from experiments.analysis.verdicts import Other, Verdict


def data(verdict: Verdict) -> dict[str, Any]:
    """A verdict as JSON. Its own fields are the answer on these documents."""

    def other(found: Other) -> dict[str, Any]:
        return {"name": found.name, "seeds": found.evidence.seeds} | asdict(found.answer)

    found, heavy = verdict.evidence, verdict.heavy_document
    return {
        "claim": asdict(verdict.claim),
        **asdict(verdict.here),
        "rows": [row.id for row, _ in found.sides] if found else [],
        "seeds": found.seeds if found else None,
        "general": asdict(verdict.general),
        "depends_on": verdict.depends_on,
        "readings": list(map(other, verdict.readings)),
        "elsewhere": list(map(other, verdict.elsewhere)),
        "heavy_document": {"id": heavy[0], "share": heavy[1]} if heavy else None,
    }


def tidy(verdict: Verdict) -> dict[str, Any]:
    """A verdict as one row of CSV."""
    claim = verdict.claim
    names = ("id", "paper", "section", "says", "kind", "primary", "metric", "relative", "figure")
    row = {name: getattr(claim, name) for name in names}
    for prefix, answer in (("", verdict.here), ("general_", verdict.general)):
        low, high = answer.interval or (None, None)
        cells = {"verdict": answer.verdict, "value": answer.value, "low": low, "high": high}
        cells |= {"p": answer.p, "needs": answer.needs or answer.missing}
        row |= {prefix + name: cell for name, cell in cells.items()}
    return row | {"depends_on": "; ".join(verdict.depends_on)}
