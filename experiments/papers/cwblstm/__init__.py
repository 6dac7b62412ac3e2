"""Paper 2, CWBLSTM: its tables, its experiments and its claims."""

from pathlib import Path

from experiments.papers.cwblstm import quotations, tables
from experiments.report.study import Paper

PAPER = Paper(
    number=2,
    name="CWBLSTM",
    folder=Path(__file__).parent,
    tables=tables.tables,
    tasks={"disease": "diseases", "drug": "drugs"},
    difference_unit="Relative difference in F (%)",
    seed_plots=tables.seed_plots,
    mistakes=quotations.mistakes,
    no_scores="its tables, which our copy of the paper lacks",
)
