"""Repairs to the keys of Theano's cache, without which each process compiles a dozen ops again."""

import zlib
from typing import Any


class _NoProperties(tuple):
    """An op's properties are part of its version, and any false part marks it as not to be kept."""

    def __bool__(self) -> bool:
        return True


def _stable_version(op: Any) -> tuple[Any, ...]:
    """Theano takes `hash()` of the op's C source, which differs in every process."""
    parameters = [op.params_type.c_code_cache_version()] if hasattr(op, "params_type") else []
    return zlib.crc32("".join(op.func_codes).encode()), *parameters


def _mark(kind: Any) -> None:
    if vars(kind).get("__props__") == ():
        kind.__props__ = _NoProperties()
    for subclass in kind.__subclasses__():
        _mark(subclass)


def install(ops: Any) -> None:
    """`ops` is the module theano.graph.op."""
    ops.ExternalCOp.c_code_cache_version = _stable_version
    _mark(ops.COp)
