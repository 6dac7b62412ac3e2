"""Mending a model's labels with a list of names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from preprocessing.document import Document, Entity


class Names:
    """Names of one type. Their letter case does not matter, unless they are all in capitals."""

    def __init__(self, kind: str, names: Sequence[str]) -> None:
        self._kind = kind
        longest_first = sorted(names, key=len, reverse=True)
        choices = (re.escape(n) if n.isupper() else f"(?i:{re.escape(n)})" for n in longest_first)
        self._pattern = re.compile(rf"\b(?:{'|'.join(choices)})\b")

    def marked(self, document: Document) -> Document:
        """Each name replaces the entities that lie inside it. It yields to one that reaches out."""
        entities = list(document.entities)
        for match in self._pattern.finditer(document.text):
            start, end = match.span()
            touching = [e for e in entities if e.start < end and start < e.end]
            if all(start <= entity.start and entity.end <= end for entity in touching):
                entities = [entity for entity in entities if entity not in touching]
                entities.append(Entity(f"N{start}", self._kind, ((start, end),)))
        return replace(document, entities=tuple(entities))
