"""Laying out the manifest's tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from experiments import summaries
from experiments.claims import Claim, Claims
from experiments.manifest import CORPORA, Row, Table
from experiments.records import Record
from experiments.report.sheets import Sheet

_SPLITS = {"dev": "dev", "cv": "5-fold CV"}
_NOT_THE_SAME = (
    "Ours is on dev and the paper's on test, whose labels were never published: they are not the "
    "same measure, and the paper chose its settings on dev."
)
_SPREAD = "Mean ± SD over n seeds. Intervals are 95%, over documents and seeds together."
_STAND_IN = "MTSamples stands in for i2b2 2010, which needs a licence. It tests no claim."
_DEMO = "DEMONSTRATION on a small invented, model-labelled sample. It says nothing about the paper."


def spread(summary: Mapping[str, Any], metric: str) -> str:
    sd = summary[f"{metric}_sd"]
    return f"{summary[metric]:.2f}" + ("" if sd is None else f" ± {sd:.2f}")


def interval(bounds: Sequence[float], sign: str = "") -> str:
    return f"[{bounds[0]:{sign}.2f}, {bounds[1]:{sign}.2f}]"


def claimed(claim: Claim) -> str:
    if claim.figure is None:
        return ""
    return f"{claim.figure:{'+' * bool(claim.b)}g}" + "%" * claim.relative


@dataclass(frozen=True)
class Layout:
    """`agreement` says, for fresh runs, how each row compares with the archive."""

    table: Table
    results: summaries.Results
    claims: Claims
    agreement: Mapping[str, str] = field(default_factory=dict)

    def runs(self, row: Row) -> list[Record]:
        return summaries.records_of(row.experiment, self.results)

    def sheets(self) -> list[Sheet]:
        if self.table.layout in ("relations", "entities"):
            return [sheet for sheet in (self._scores(), self._differences()) if sheet.rows]
        return [getattr(self, f"_{self.table.layout}")()]

    def data(self) -> dict[str, Any]:
        rows = []
        for row in self.table.rows:
            runs, paper = self.runs(row), self.paper_score(row)
            rows.append(summaries.summary(row, runs) | {"paper_test_f1": paper and paper.figure})
            if row.id in self.agreement:
                rows[-1]["archive"] = self.agreement[row.id]
            if self.table.layout == "neighbours":
                rows[-1]["neighbours"] = runs[0]["neighbours"]
        differences = []
        for a, b, claim in self._pairs():
            gap = summaries.gap(self.runs(a), self.runs(b))
            differences.append(
                {
                    "a": a.id,
                    "b": b.id,
                    "f1": gap.value,
                    "interval": gap.interval,
                    "p": gap.p_differs(),
                }
                | {"paper": claim and claim.figure, "paper_is_relative": claim and claim.relative}
            )
        return {
            "table": self.table.name,
            "rows": rows,
            "differences": differences,
            "quoted": self._quoted(),
        }

    def _is_demo(self) -> bool:
        return self.table.rows[0].experiment.corpus == "sample"

    def _claims(self) -> list[Claim]:
        return [] if self._is_demo() else [c for c in self.claims.claims if c.metric == "f1"]

    def paper_score(self, row: Row) -> Claim | None:
        if row.experiment.corpus == "mtsamples":
            return None
        return next((c for c in self._claims() if c.kind == "score" and c.a == row.id), None)

    def _quoted(self) -> list[dict[str, str]]:
        quoted = [
            {"system": c.system, "test_f1": claimed(c), "source": "the paper"}
            for c in self._claims()
            if c.kind == "quoted" and self.table.name == "table1"
        ]
        return quoted + [
            {"system": p.system, "test_f1": p.f1, "source": f"doi:{p.doi}"}
            for p in self.claims.published
            if p.table == self.table.name and not self._is_demo()
        ]

    def _where(self, row: Row) -> dict[str, str]:
        if self.table.layout != "relations":
            return {"Corpus": CORPORA[row.experiment.corpus]}
        splits = {r.id: getattr(r.experiment, "split", "") for r in self.table.rows}
        return {"Split": _SPLITS[splits[row.id]] if len(set(splits.values())) > 1 else ""}

    def _notes(self, *notes: str) -> list[str]:
        stand_in = any(row.experiment.corpus == "mtsamples" for row in self.table.rows)
        return [*notes, *[_STAND_IN] * stand_in, *[_DEMO] * self._is_demo()]

    def _scores(self) -> Sheet:
        relations, quoted = self.table.layout == "relations", self._quoted()
        paper_column = "Paper's test F" if relations else "Published test F"
        rows = []
        for row in self.table.rows:
            s, paper = summaries.summary(row, self.runs(row)), self.paper_score(row)
            unknown = "not available" if quoted and not relations else ""
            rows.append(self._where(row) | {
                "System": row.system,
                "n": str(s["n"]),
                "P": spread(s, "precision"),
                "R": spread(s, "recall"),
                "F": spread(s, "f1"),
                paper_column: claimed(paper) if paper else unknown,
                "F range": f"{min(s['f1_runs']):.1f} to {max(s['f1_runs']):.1f}" * (s["n"] > 1),
                "F interval": interval(s["f1_interval"]),
                "conlleval F": "" if relations else f"{s['conlleval_f1']:.2f}",
                "Accuracy": "" if relations else f"{s['accuracy']:.2f}",
                "Seconds": f"{s['seconds']:.2f}" * (self.table.name == "settings"),
                "Archive": self.agreement.get(row.id, ""),
            })  # fmt: skip
        for q in quoted:
            source = "" if relations else q["source"]
            rows.append(
                {"System": f"{q['system']} (quoted)", paper_column: q["test_f1"], "Source": source}
            )
        return Sheet.of(self.table.title, rows, self._notes(_SPREAD, *self._method()))

    def _method(self) -> list[str]:
        paper = next(row for row in self.table.rows if row.system != "Tuned")
        vectors = getattr(paper.experiment, "settings").vectors  # noqa: B009
        named = {"domain": "domain-oriented", "glove": "GloVe"}.get(vectors, vectors)
        if self.table.name == "tuned-entities":
            named += "; Tuned reads frozen GloVe and subword vectors"
        if self.table.layout == "entities":
            scoring = "On test, against the original spans; conlleval and accuracy compare tags."
            return [f"{scoring} Word vectors: {named}."]
        return [
            f"Word vectors: {named}, unless a row names others.",
            *[_NOT_THE_SAME] * (not self._is_demo()),
        ]

    def _pairs(self) -> list[tuple[Row, Row, Claim | None]]:
        """Each comparison, the way round that the paper puts it."""
        sizes = {
            (c.a.removesuffix("-cv"), c.b.removesuffix("-cv")): c
            for c in self._claims()
            if c.kind == "difference" and c.figure is not None
        }
        pairs = []
        for row in self.table.rows:
            if row.against and self.table.layout in ("relations", "entities"):
                key = row.against.id.removesuffix("-cv"), row.id.removesuffix("-cv")
                turned = key[::-1] in sizes
                pairs.append(
                    (row, row.against, sizes[key[::-1]])
                    if turned
                    else (row.against, row, sizes.get(key))
                )
        return pairs

    def _differences(self) -> Sheet:
        rows = []
        for a, b, claim in self._pairs():
            gap, relative = (
                summaries.gap(self.runs(a), self.runs(b), "f1", r) for r in (False, True)
            )
            on_paper_data = claim and a.experiment.corpus != "mtsamples"
            rows.append(self._where(a) | {
                "A": a.system,
                "B": b.system,
                "F of A - B": f"{gap.value:+.2f}",
                "Interval": interval(gap.interval, "+"),
                "Relative": f"{relative.value:+.2f}%" * (self.table.layout == "entities"),
                "Paper's, on test": claimed(claim) if claim and on_paper_data else "",
            })  # fmt: skip
        return Sheet.of("Paired differences", rows)

    def _corpora(self) -> Sheet:
        names = ("documents", "sentences", "tokens", "entities", "entities lost")
        rows = []
        for row in self.table.rows:
            figures = self.runs(row)[0]["figures"]
            for split in ("train", "dev", "test"):
                if figures[f"{split} documents"]:
                    cells = {name.capitalize(): f"{figures[f'{split} {name}']:,}" for name in names}
                    rows.append(self._where(row) | {"Split": split} | cells | self._archive(row))
        note = "A lost entity is one that BIO tags on our tokens cannot express. It is a miss."
        return Sheet.of(self.table.title, rows, self._notes(note))

    def _archive(self, row: Row) -> dict[str, str]:
        return {"Archive": self.agreement.get(row.id, "")}

    def _vocabulary(self) -> Sheet:
        paper = {
            c.a: f"{claimed(c)}%" for c in self.claims.claims if c.metric == "out of vocabulary"
        }
        rows = []
        for row in self.table.rows:
            figures = self.runs(row)[0]["figures"]
            real = row.experiment.corpus not in ("mtsamples", "sample")
            rows.append(self._where(row) | {
                "Distinct words": f"{figures['words']:,}",
                "Without a vector": f"{figures['words without a vector']:,}",
                "Share": f"{figures['out of vocabulary']:.2f}%",
                "Paper's": paper.get(row.id, "") * real,
            } | self._archive(row))  # fmt: skip
        note = "Over all splits, in lower case with digits folded. Our vectors are not the paper's."
        return Sheet.of(self.table.title, rows, self._notes(note))

    def _neighbours(self) -> Sheet:
        [row] = self.table.rows
        rows = [
            {"Word": word}
            | {f"By {space}": ", ".join(near) for space, near in spaces.items()}
            | self._archive(row)
            for word, spaces in self.runs(row)[0]["neighbours"].items()
        ]
        note = "By cosine in seed 0's model, for test's commonest lower-case one-word entities."
        return Sheet.of(self.table.title, rows, self._notes(note))
