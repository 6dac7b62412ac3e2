"""The study: both papers' tables, their runs, and the verdict on each claim."""
