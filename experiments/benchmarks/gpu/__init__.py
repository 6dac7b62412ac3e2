"""Checking the JAX back end: the same numbers as Theano-PyMC, and its speed."""
