"""x[rows], with a quick gradient. Theano's own adds the numbers of repeated rows one at a time."""

from typing import Any

import numpy as np
from scipy import sparse

from theano_backend.core import Variable, theano
from theano_backend.recurrence import WithGradient


class _SumByRow(theano.graph.op.Op):
    """Row r of the result, of `count` rows, is the sum of every x[n] whose rows[n] is r."""

    __props__ = ()

    def make_node(self, x: Variable, rows: Variable, count: Variable) -> Any:
        return theano.graph.basic.Apply(self, [x, rows, count], [x.type()])

    def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
        x, rows, count = inputs
        ones = np.ones(len(rows), x.dtype), rows, np.arange(len(rows) + 1)
        outputs[0][0] = sparse.csc_matrix(ones, (int(count), len(rows))) @ x


def take(x: Variable, rows: Variable) -> Variable:
    """The rows of a matrix. No index may be negative."""
    op = WithGradient(lambda d_taken: [_SumByRow()(d_taken, rows, x.shape[0])])
    return op(x[rows], x)
