"""Paper 2, CWBLSTM: its tables, its experiments and its claims."""

from pathlib import Path

from experiments.papers.cwblstm import quotations, tables
from experiments.report.study import Paper

PAPER = Paper(
    number=2,
    name="CWBLSTM",
    claims=Path(__file__).with_name("claims.toml"),
    tables=tables.tables,
    tasks={"disease": "Diseases", "drug": "Drugs"},
    difference_unit="Relative difference in F (%)",
    seed_plots=tables.seed_plots,
    mistakes=quotations.mistakes,
)
