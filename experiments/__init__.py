"""Corpora, tables, runs, statistics, reports and the command line."""
