"""How paper 1's tables are laid out."""

from collections.abc import Mapping
from typing import Any

from experiments.analysis import summaries
from experiments.analysis.manifest import Row
from experiments.report.figures import claimed
from experiments.report.sheets import Sheet
from experiments.report.views import Cells, Scores, View

_SPLITS = {"dev": "dev", "test": "test", "cv": "5-fold CV"}


class RelationScores(Scores):
    def place(self, row: Row) -> Cells:
        """There is one corpus, so a row names its split, where the table has both."""
        splits = {each.experiment.scored_on for each in self.table.rows}
        return {"Split": _SPLITS[row.experiment.scored_on] if len(splits) > 1 else ""}


class WithRanking(RelationScores):
    """Average precision compares systems with no threshold at all."""

    def score_cells(self, summary: Mapping[str, Any]) -> Cells:
        value = summary.get("average_precision")
        return {"Average precision": "" if value is None else f"{value:.2f}"}


class Systems(WithRanking):
    """Table 1. A tuned threshold is a point on its system's curve, and needs none of its own."""

    def ranked_rows(self) -> list[Row]:
        rows = (row for row in self.table.rows if not getattr(row.experiment, "thresholds", ()))
        return [row for row in rows if "average_precision" in self.row_data(row)]


class WithQuotedSystems(Systems):
    def quoted(self) -> list[dict[str, str]]:
        claims = (claim for claim in self.claims_on(self.table.rows[0]) if claim.kind == "quoted")
        own = [{"system": c.system, "test_f1": claimed(c), "source": "the paper"} for c in claims]
        return own + super().quoted()


class Elsewhere(WithRanking):
    def place(self, row: Row) -> Cells:
        return {"Corpus": row.experiment.about_corpus.title}


class Times(View):
    def sheets(self) -> list[Sheet]:
        [row] = self.table.rows
        rows = []
        for cell in ("gru", "lstm"):
            seconds = summaries.sample(self.runs(row), "training seconds", cell).runs
            cells = {"n": str(len(seconds)), "Mean seconds": f"{seconds.mean():.2f}"}
            rows.append({"Cell": cell.upper()} | cells)
        note = "Processor time for all epochs. The two networks take turns, an epoch each."
        return [Sheet.of(self.table.title, rows, [note, *self.notes()])]
