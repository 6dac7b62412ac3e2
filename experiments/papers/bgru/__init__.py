"""Paper 1, the attention BGRU: its tables, its experiments and its claims."""

from pathlib import Path

from experiments.papers.bgru import quotations, tables
from experiments.report.study import Paper

PAPER = Paper(
    number=1,
    name="Attention BGRU",
    folder=Path(__file__).parent,
    tables=tables.tables,
    tasks={"bb": "bacteria"},
    difference_unit="Difference in F",
    seed_plots=tables.seed_plots,
    mistakes=quotations.mistakes,
    attention=quotations.attention,
)
