"""Rebuilding the bundled assets."""
