"""Theano-PyMC, compiled to C: the source of every archived run."""
