"""tanh in a form that the C compiler can vectorise."""

import copy
import zlib
from typing import Any

from theano_backend.core import theano

_TANH_IN_C = """{{
    const float c = {x} > 9.f ? 9.f : {x} < -9.f ? -9.f : {x}, s = c * c;
    {y} = c * (1.f + s * (1.338398038e-1f + s * (3.498996205e-3f
                   + s * (2.066126477e-5f + s * 1.341982514e-8f))))
            / (1.f + s * (4.671730186e-1f + s * (2.589020686e-2f
                   + s * (3.291038586e-4f + s * 7.804730657e-7f))));
}}"""


class _RationalTanh(theano.scalar.Tanh):
    """x P(x^2) / Q(x^2), a minimax fit on [-9, 9] that is as exact as float32 arithmetic.

    Theano's own op calls libm for each number. NaN fails both comparisons, so it passes through.
    """

    name = "rational_tanh"

    def L_op(self, inputs: Any, outputs: Any, gradients: Any) -> list[Any]:
        return [gradients[0] * (1 - theano.scalar.sqr(outputs[0]))]

    pullback = L_op  # PyTensor's name for it.

    def c_code(self, node: Any, name: str, inputs: Any, outputs: Any, sub: Any) -> str:
        return _TANH_IN_C.format(x=inputs[0], y=outputs[0])

    def c_code_cache_version(self) -> tuple[int]:
        return (zlib.crc32(_TANH_IN_C.encode()),)


_scalar = copy.copy(theano.scalar.tanh)  # The engines differ in how an op is given its types.
_scalar.__class__, _scalar.name = _RationalTanh, _RationalTanh.name
_tanh = theano.tensor.elemwise.Elemwise(_scalar)


def tanh(x: Any) -> Any:
    return _tanh(x) if x.dtype == "float32" else theano.tensor.tanh(x)
