"""Paper 1, the attention BGRU: its tables, its experiments and its claims."""

from pathlib import Path

from experiments.papers.bgru import quotations, tables
from experiments.report.study import Paper

PAPER = Paper(
    number=1,
    name="Attention BGRU",
    claims=Path(__file__).with_name("claims.toml"),
    tables=tables.tables,
    tasks={"bb": "Bacteria"},
    difference_unit="Difference in F",
    seed_plots=tables.seed_plots,
    mistakes=quotations.mistakes,
    attention=quotations.attention,
)
