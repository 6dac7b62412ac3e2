"""Showing results: tables, plots, the HTML report and the figures in the docs."""
