"""`take(x, rows)` is x[rows] for a matrix, in the form whose gradient the engine finds fastest."""

from theano_backend import engines

take = engines.functions().take
