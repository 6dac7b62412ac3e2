"""Keeping compiled functions between processes: rewriting a graph takes most of a warm start."""

import hashlib
import os
import pickle
import sys
import tempfile
import zlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import filelock

from theano_backend.core import theano
from theano_backend.engines.c import ahead

Built = tuple[Any, ...]  # A compiled function, and then whatever must be kept with it.


def kept(graph: partial[Any], signature: object, build: Callable[[], Built]) -> Built:
    """What `build` returns for this graph and these inputs, from the cache if it is there.

    The key has the graph's name and arguments, and the source of its package and of this one.
    The folder is for one machine and one set of libraries.
    """
    package = graph.func.__module__.partition(".")[0]
    name = graph.func.__module__, graph.func.__qualname__, graph.args, graph.keywords
    key = repr((name, signature, _source(package), _source("theano_backend")))
    path = Path(theano.config.compiledir, hashlib.sha256(key.encode()).hexdigest()[:32] + ".graph")
    if not (pickled := _read(path)):
        # One process builds a graph, and others wait. The first graphs share most of their C code.
        lock = path if any(path.parent.glob("*.graph")) else path.with_name("first")
        with filelock.FileLock(lock.with_suffix(".lock")):
            if not (pickled := _read(path)):
                return _build(path, build)
    return _unpickled(pickled)


def _read(path: Path) -> bytes | None:
    try:
        return zlib.decompress(path.read_bytes())
    except (FileNotFoundError, zlib.error):  # zlib's checksum shows a damaged file.
        return None


def _build(path: Path, build: Callable[[], Built]) -> Built:
    with ahead.side_by_side() as builds:
        built = build()
        pickled = _pickled(built)
        if builds.begun:
            builds.waiting = True
            built = _unpickled(pickled)  # This links it again, now with all of its C code.
    with tempfile.TemporaryDirectory(dir=path.parent.parent) as scratch:
        whole = Path(scratch, path.name)
        whole.write_bytes(zlib.compress(pickled, 1))
        os.replace(whole, path)
    return built


def _pickled(built: Built) -> bytes:
    """Nodes go first, each after its inputs, or pickle would recurse as deep as the graph is."""
    maker = built[0].maker
    for symbol in maker.inputs:
        if symbol.update is not None:
            symbol.update = symbol.variable  # Linking needs no update's first graph.
    for output in maker.outputs:
        output.variable = output.variable.type()
    return pickle.dumps((maker.fgraph.toposort(), built), pickle.HIGHEST_PROTOCOL)


def _unpickled(pickled: bytes) -> Built:
    _, built = pickle.loads(pickled)
    return built


@cache
def _source(package: str) -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(str(sys.modules[package].__file__)).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
