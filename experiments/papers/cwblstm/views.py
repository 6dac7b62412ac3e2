"""How paper 2's tables are laid out."""

from collections.abc import Mapping
from typing import Any

from experiments.analysis import summaries
from experiments.analysis.manifest import Row
from experiments.report.figures import claimed
from experiments.report.sheets import Sheet
from experiments.report.views import Cells, Comparison, Scores, View

_SIZES = ("documents", "sentences", "tokens", "entities", "entities lost")


class TaggerScores(Scores):
    paper_column = "Published test F"

    def paper_cell(self, row: Row) -> str:
        return super().paper_cell(row) or ("not available" if self.quoted() else "")

    def score_cells(self, summary: Mapping[str, Any]) -> Cells:
        return {
            "conlleval F": f"{summary['conlleval_f1']:.2f}",
            "Accuracy": f"{summary['accuracy']:.2f}",
        }

    def quoted_cells(self, quoted: Mapping[str, str]) -> Cells:
        return super().quoted_cells(quoted) | {"Source": quoted["source"]}

    def difference_cells(self, comparison: Comparison) -> Cells:
        a, b = (summaries.sample(self.runs(r)).runs.mean() for r in (comparison.a, comparison.b))
        return {"Relative": f"{100 * (a - b) / b:+.2f}%" if b else ""}


class CorpusSizes(View):
    def sheets(self) -> list[Sheet]:
        rows = []
        for row in self.table.rows:
            figures = self.runs(row)[0]["figures"]
            for split in ("train", "dev", "test"):
                if figures[f"{split} documents"]:
                    sizes = {
                        name.capitalize(): f"{figures[f'{split} {name}']:,}" for name in _SIZES
                    }
                    rows.append(self.place(row) | {"Split": split} | sizes | self.archive_cell(row))
        return [Sheet.of(self.table.title, rows, self.notes())]


class WordsWithoutVectors(View):
    def sheets(self) -> list[Sheet]:
        rows = []
        for row in self.table.rows:
            figures = self.runs(row)[0]["figures"]
            claims = [c for c in self.claims_on(row, "out of vocabulary") if c.a == row.id]
            cells = {
                "Distinct words": f"{figures['words']:,}",
                "Without a vector": f"{figures['words without a vector']:,}",
                "Share": f"{figures['out of vocabulary']:.2f}%",
                "Paper's": f"{claimed(claims[-1])}%" if claims else "",
            }
            rows.append(self.place(row) | cells | self.archive_cell(row))
        return [Sheet.of(self.table.title, rows, self.notes())]


class Neighbours(View):
    def _found(self) -> dict[str, dict[str, list[str]]]:
        """A model that reads no characters through a BLSTM has none."""
        [row] = self.table.rows
        return dict(self.runs(row)[0].get("neighbours", {}))

    def row_data(self, row: Row) -> dict[str, Any]:
        return super().row_data(row) | {"neighbours": self._found()}

    def tidy(self) -> list[dict[str, Any]]:
        return [
            {"table": self.table.name, "word": word, "by": space, "rank": rank, "neighbour": near}
            for word, spaces in self._found().items()
            for space, words in spaces.items()
            for rank, near in enumerate(words, 1)
        ]

    def sheets(self) -> list[Sheet]:
        [row] = self.table.rows
        rows = []
        for word, spaces in self._found().items():
            nearest = {f"By {space}": ", ".join(words) for space, words in spaces.items()}
            rows.append({"Word": word} | nearest | self.archive_cell(row))
        return [Sheet.of(self.table.title, rows, self.notes())]


class ByPart(TaggerScores):
    """The scores, and then F on each type, each source and each length of entity."""

    def row_data(self, row: Row) -> dict[str, Any]:
        runs = self.runs(row)
        parts = {p: summaries.sample(runs, part=p).runs.mean() for p in summaries.parts(runs)}
        return super().row_data(row) | {"f1_by_part": parts}

    def sheets(self) -> list[Sheet]:
        rows = []
        for row in self.table.rows:
            parts = self.row_data(row)["f1_by_part"]
            rows.append({"System": row.system} | {p: f"{f1:.2f}" for p, f1 in parts.items()})
        note = "A predicted entity counts under its own type and length, and a miss under gold's."
        sheets = [Sheet.of("Mean F by part", rows, [note]), self._differences_by_part()]
        return [*super().sheets(), *(sheet for sheet in sheets if sheet.rows)]

    def _differences_by_part(self) -> Sheet:
        rows = []
        for comparison in self.comparisons():
            for part in summaries.parts(self.runs(comparison.a)):
                gap = self.difference_data(comparison, part)
                rows.append({"Part": part} | self.gap_cells(comparison, gap))
        return Sheet.of("Paired differences by part", rows)


class EpochRules(View):
    """Each row's mean F when its epoch is picked otherwise. No reported score is picked so."""

    def row_data(self, row: Row) -> dict[str, Any]:
        runs = self.runs(row)
        rules = {r: summaries.sample(runs, part=r).runs.mean() for r in summaries.EPOCH_RULES}
        return super().row_data(row) | {"f1_by_rule": rules}

    def sheets(self) -> list[Sheet]:
        rows = []
        for row in self.table.rows:
            data = self.row_data(row)
            cells = {"System": row.system, "n": str(data["n"]), "Reported F": f"{data['f1']:.2f}"}
            cells |= {rule.capitalize(): f"{f1:.2f}" for rule, f1 in data["f1_by_rule"].items()}
            rows.append(self.place(row) | cells | self.archive_cell(row))
        notes = [
            "We pick the epoch on dev. The authors' code scores every second epoch on test, so one "
            "rule takes the best of those, which is no fair score. Every run reaches epoch 6.",
            "Epochs are those of the run that picks one, up to where it stopped. For DDI, that run "
            "trains on four fifths of train.",
        ]
        return [Sheet.of(self.table.title, rows, [*notes, *self.notes()])]
