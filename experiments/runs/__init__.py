"""Runs: what one is, its record, doing them here or on Slurm, the archive, and checking it."""
