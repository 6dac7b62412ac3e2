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
mark[data-label]::after { content: attr(data-label); margin: 0 0.4em; font-size: 0.65em; }
</style>
"""


def _label(item: Entity | Relation) -> str:
    return item.type + ("" if item.confidence is None else f" {item.confidence:.2f}")


def _pieces(document: Document) -> Iterator[tuple[str, Entity | None, str]]:
    """The text cut at every edge: a piece, the latest entity open in it, and the labels ending."""
    marks = ((span, entity) for entity in document.entities for span in entity.spans)
    for piece in highlighting.pieces(document.text, (0, len(document.text)), marks):
        innermost = piece.inside[-1] if piece.inside else None
        yield piece.text, innermost, ", ".join(map(_label, piece.ending))


def _relations(document: Document) -> Iterator[str]:
    mentions = {entity.id: one_line(document.mention(entity)) for entity in document.entities}
    return (
        f"{_label(r)}: {mentions[r.source]} -> {mentions[r.target]}" for r in document.relations
    )


def _shade(entity: Entity, shades: int) -> int:
    return zlib.crc32(entity.type.encode()) % shades


def html(document: Document) -> str:
    marked = []
    for piece, entity, labels in _pieces(document):
        if entity:
            label = f' data-label="{escape(labels)}"' if labels else ""
            marked.append(
                f'<mark style="--hue:{_shade(entity, 360)}"{label}>{escape(piece)}</mark>'
            )
        else:
            marked.append(escape(piece))
    links = "".join(f"<li>{escape(line)}</li>" for line in _relations(document))
    return f"<h2>{escape(document.id)}</h2>\n<p>{''.join(marked)}</p>\n<ul>{links}</ul>\n"


def _for_terminal(document: Document, mark: Callable[[str, Entity, str], str]) -> str:
    def safe(text: str) -> str:
        return printable(text.replace("\r\n", "\n"))

    body = "".join(
        mark(safe(piece), entity, safe(labels)) if entity else safe(piece)
        for piece, entity, labels in _pieces(document)
    )
    links = [f"  {safe(line)}" for line in _relations(document)]
    return "\n".join([f"# {safe(document.id)}", body.rstrip(), *links]) + "\n\n"


def text(document: Document) -> str:
    def mark(piece: str, _: Entity, labels: str) -> str:
        return f"[{piece}]({labels})" if labels else f"[{piece}]"

    return _for_terminal(document, mark)


def coloured(document: Document) -> str:
    def mark(piece: str, entity: Entity, labels: str) -> str:
        tag = f"\x1b[2m [{labels}]\x1b[0m" if labels else ""
        return f"\x1b[1;4;{31 + _shade(entity, 6)}m{piece}\x1b[0m{tag}"

    return _for_terminal(document, mark)
