"""Repairs to PyTensor's C linker, made without touching its installed files."""

from collections.abc import Mapping
from typing import Any

from theano_backend.engines.c import LOOP


def vectorise_elementwise(elemwise: Any) -> None:
    """Give element-wise ops the flat loop that Theano has, which a compiler can vectorise.

    PyTensor uses one only where it knows the sizes beforehand. Yet it checks that they agree
    before it loops, so contiguous arrays with the same pattern of broadcasting will do.
    """
    c_parts = elemwise._c_all

    def with_flat_loop(op: Any, node: Any, name: str, inputs: Any, outputs: Any, sub: Any) -> Any:
        *before, loop, after = c_parts(op, node, name, inputs, outputs, sub)
        arrays = dict(zip([*inputs, *outputs], [*node.inputs, *node.outputs], strict=True))
        varying = {x: not all(array.broadcastable) for x, array in arrays.items()}
        patterns = {array.broadcastable for x, array in arrays.items() if varying[x]}
        if len(patterns) == 1:
            numbers = ([f"{x}_i" for x in names] for names in (inputs, outputs))
            step = op.scalar_op.c_code(node.tag.fake_node, f"{name}_flat_", *numbers, sub)
            contiguous = " && ".join(f"PyArray_ISCONTIGUOUS({x})" for x in arrays)
            loop = (
                f"if ({contiguous}) {{ {_flat_loop(varying, outputs[0], step)} }} else {{ {loop} }}"
            )
        return *before, loop, after

    elemwise._c_all = with_flat_loop


def _flat_loop(varying: Mapping[str, bool], output: str, step: str) -> str:
    """`step` for each number. An array that is not `varying` holds only one."""
    pointers = "".join(f"dtype_{x}* {x}_all = (dtype_{x}*) PyArray_DATA({x});\n" for x in varying)
    items = "".join(f"dtype_{x}& {x}_i = {x}_all[{'i' if v else 0}];\n" for x, v in varying.items())
    return f"npy_intp n = PyArray_SIZE({output});\n{pointers}{LOOP}\n{items}{step};\n}}"
