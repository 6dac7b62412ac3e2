"""Documents for people to read, in a terminal or a browser. These forms are never read back."""

import zlib
from collections.abc import Callable, Iterator
from html import escape

from preprocessing import highlighting
from preprocessing.document import Document, Entity, Relation, one_line
from preprocessing.messages import printable

HTML_HEAD = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>Annotated documents</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 17px/1.9 system-ui, sans-serif; max-width: 50rem; margin: auto; padding: 1rem; }
p { white-space: pre-wrap; overflow-wrap: anywhere; }
mark { padding: 0.1em 0; background: hsl(var(--hue) 85% 86%); }
mark mark { outline: 1px solid hsl(var(--hue) 60% 45%); }
mark::after { content: attr(data-label); margin: 0 0.4em; font-size: 0.65em; }
</style>
"""
Mark = Callable[[str, Entity, Entity | None], str]  # Of the content, its entity, and any around it.


def _label(item: Entity | Relation) -> str:
    return item.type + ("" if item.confidence is None else f" {item.confidence:.2f}")


def _marked(document: Document, safe: Callable[[str], str], mark: Mark) -> str:
    """The text with each entity marked, one inside another. One that crosses another is split."""
    marks = ((span, entity) for entity in document.entities for span in entity.spans)
    opened: list[Entity] = []
    levels: list[list[str]] = [[]]  # What is written outside all entities, and in each open one.

    def close_to(depth: int) -> None:
        while len(opened) > depth:
            entity, content = opened.pop(), "".join(levels.pop())
            levels[-1].append(mark(content, entity, opened[-1] if opened else None))

    for piece in highlighting.pieces(document.text, (0, len(document.text)), marks):
        for entity in piece.inside[len(opened) :]:
            opened.append(entity)
            levels.append([])
        levels[-1].append(safe(piece.text))
        close_to(min(map(opened.index, piece.ending), default=len(opened)))
    return "".join(levels[0])


def _relations(document: Document) -> Iterator[str]:
    mentions = {entity.id: one_line(document.mention(entity)) for entity in document.entities}
    return (
        f"{_label(r)}: {mentions[r.source]} -> {mentions[r.target]}" for r in document.relations
    )


def _shade(entity: Entity, shades: int) -> int:
    return zlib.crc32(entity.type.encode()) % shades


def html(document: Document) -> str:
    def mark(content: str, entity: Entity, _: Entity | None) -> str:
        label = escape(_label(entity))
        return f'<mark style="--hue:{_shade(entity, 360)}" data-label="{label}">{content}</mark>'

    body = _marked(document, escape, mark)
    links = "".join(f"<li>{escape(line)}</li>" for line in _relations(document))
    return f"<h2>{escape(document.id)}</h2>\n<p>{body}</p>\n<ul>{links}</ul>\n"


def _safe(text: str) -> str:
    return printable(text.replace("\r\n", "\n"))


def _for_terminal(document: Document, mark: Mark) -> str:
    body = _marked(document, _safe, mark)
    links = [f"  {_safe(line)}" for line in _relations(document)]
    return "\n".join([f"# {_safe(document.id)}", body.rstrip(), *links]) + "\n\n"


def text(document: Document) -> str:
    def mark(content: str, entity: Entity, _: Entity | None) -> str:
        return f"[{content}]({_safe(_label(entity))})"

    return _for_terminal(document, mark)


def coloured(document: Document) -> str:
    def style(entity: Entity) -> str:
        return f"\x1b[1;4;{31 + _shade(entity, 6)}m"

    def mark(content: str, entity: Entity, around: Entity | None) -> str:
        shown = f"{style(entity)}{content}\x1b[0m\x1b[2m [{_safe(_label(entity))}]\x1b[0m"
        return f"\x1b[0m({shown}){style(around)}" if around else shown

    return _for_terminal(document, mark)
