"""The part of a dependency tree that joins two tokens. A tree is its heads, -1 at the root."""

from collections.abc import Sequence

SMALL_SPT = 7


def ancestors(heads: Sequence[int], node: int) -> list[int]:
    """`node`, its head, and so on up to the root."""
    chain = [node]
    while heads[chain[-1]] >= 0:
        chain.append(heads[chain[-1]])
    return chain


def head_of(heads: Sequence[int], nodes: Sequence[int]) -> int:
    """The node nearest the root; of several, the last, as English noun phrases have it."""
    return min(nodes, key=lambda node: (len(ancestors(heads, node)), -node))


def path(heads: Sequence[int], source: int, target: int) -> tuple[list[int], list[int]]:
    """The nodes from `source` up to the common ancestor, and those below it down to `target`."""
    up, down = ancestors(heads, source), ancestors(heads, target)
    top = up[-1]
    while up and down and up[-1] == down[-1]:
        top = up.pop()
        down.pop()
    return [*up, top], down[::-1]


def spt(heads: Sequence[int], source: int, target: int) -> list[int]:
    """The shortest path enclosed tree: the smallest subtree with both nodes, in sentence order."""
    up, down = path(heads, source, target)
    return sorted(up + down)


def det(heads: Sequence[int], source: int, target: int, small: int = SMALL_SPT) -> list[int]:
    """The dynamic extended tree: an SPT of under `small` nodes gains the governor of its top."""
    up, down = path(heads, source, target)
    governor = heads[up[-1]]
    return sorted(up + down + ([governor] if len(up + down) < small and governor >= 0 else []))
