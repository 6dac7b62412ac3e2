"""Our own relation model: a logistic regression, mixed with three of the paper's networks."""
