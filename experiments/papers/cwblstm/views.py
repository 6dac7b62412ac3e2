"""How paper 2's tables are laid out."""

from collections.abc import Mapping
from typing import Any

from experiments.analysis import summaries
from experiments.analysis.manifest import Row
from experiments.report.sheets import Sheet
from experiments.report.views import Cells, Comparison, Scores, View, claimed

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
        gap = summaries.gap(self.runs(comparison.a), self.runs(comparison.b), relative=True)
        return {"Relative": f"{gap.value:+.2f}%"}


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
    def row_data(self, row: Row) -> dict[str, Any]:
        return super().row_data(row) | {"neighbours": self.runs(row)[0]["neighbours"]}

    def sheets(self) -> list[Sheet]:
        [row] = self.table.rows
        rows = []
        for word, spaces in self.runs(row)[0]["neighbours"].items():
            nearest = {f"By {space}": ", ".join(words) for space, words in spaces.items()}
            rows.append({"Word": word} | nearest | self.archive_cell(row))
        return [Sheet.of(self.table.title, rows, self.notes())]
