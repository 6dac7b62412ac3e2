"""A corpus's faults and oddities: what a reviewer should know before trusting a score on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from experiments.corpora.registry import CORPORA
from preprocessing import bio, files
from preprocessing.document import Document, Entity, Span, squeeze
from preprocessing.formats import reading
from preprocessing.ledger import Ledger
from preprocessing.tokens import sentence_tokens

Findings = dict[str, dict[str, Any]]
_SHORTEST_SHARED = 8  # Tokens. Shorter sentences, such as headings, repeat by chance.
_SHOWN = 10
_TITLES = {
    "repeats": "Repeats",
    "wrong_offsets": "Wrong offsets",
    "overlap": "Shared with another split",
    "not_in_bio": "Entities that BIO cannot express",
}


def splits(names: Sequence[str]) -> Mapping[str, files.Stored]:
    """A published corpus by its name, or the user's paths. A lone folder's splits are its parts."""
    if len(names) > 1:
        return {name: Path(name) for name in names}
    path = Path(names[0])
    published = CORPORA[names[0]].paths if names[0] in CORPORA else None
    if published and not path.exists():
        return published()
    parts = sorted(path.iterdir()) if path.is_dir() else []
    named = [
        p
        for p in parts
        if any(word in p.name.lower() for word in ("train", "dev", "valid", "test"))
    ]
    whole = len(named) > 1 and all(
        p in named or p.name.upper().startswith((".", "README", "LICEN")) for p in parts
    )
    standoff = any(part.suffix in (".ann", ".a1", ".con") for part in named)
    return {part.name: part for part in named} if whole and not standoff else {names[0]: path}


def audit(paths: Mapping[str, files.Stored], form: str | None = None) -> Findings:
    findings: Findings = {}
    passages: dict[str, dict[str, str]] = {}
    for name, path in paths.items():
        with Ledger(mismatches="keep") as ledger:
            documents = list(reading.read(path, ledger, form))
        tokens = [sentence_tokens(document) for document in documents]
        passages[name] = dict(_passages(documents, tokens))
        findings[name] = {
            "documents": len(documents),
            "entities": sum(len(document.entities) for document in documents),
            "relations": sum(len(document.relations) for document in documents),
            "repeats": list(_repeats(documents)),
            "wrong_offsets": list(map(str, ledger.wrong_offsets)),
            "overlap": [],
            "not_in_bio": [
                line for d, t in zip(documents, tokens, strict=True) for line in _lost(d, t)
            ],
        }
    for earlier, later in combinations(paths, 2):
        findings[later]["overlap"] += [
            f"{where} is in {earlier} too, as {passages[earlier][text]}"
            for text, where in passages[later].items()
            if text in passages[earlier]
        ]
    return findings


def _passages(
    documents: Sequence[Document], tokens: Sequence[list[list[Span]]]
) -> Iterator[tuple[str, str]]:
    for document, sentences in zip(documents, tokens, strict=True):
        for sentence in sentences:
            start, end = sentence[0][0], sentence[-1][1]
            if len(sentence) >= _SHORTEST_SHARED:
                yield squeeze(document.text[start:end]), f"{document.id}'s sentence at {start}"
        if document.text.strip():
            yield squeeze(document.text), f"the document {document.id}"


def _repeats(documents: Sequence[Document]) -> Iterator[str]:
    by_text = defaultdict(list)
    for document in documents:
        by_text[squeeze(document.text)].append(document.id)
        marks = Counter((entity.type, entity.spans) for entity in document.entities)
        links = Counter((r.type, r.source, r.target) for r in document.relations)
        yield from (
            f"{document.id} marks {kind} at {spans[0][0]} {n} times"
            for (kind, spans), n in marks.items()
            if n > 1
        )
        yield from (
            f"{document.id} has {' '.join(link)} {n} times" for link, n in links.items() if n > 1
        )
    for name, count in Counter(document.id for document in documents).items():
        if count > 1:
            yield f"the id {name} is used {count} times"
    yield from (
        f"the same text: {', '.join(ids)}" for text, ids in by_text.items() if text and len(ids) > 1
    )


def _lost(document: Document, sentences: list[list[Span]]) -> Iterator[str]:
    """By offsets alone, since the text may be confidential."""
    kept = set(bio.expressible(sentences, document.entities))
    starts = {start: n for n, tokens in enumerate(sentences) for start, _ in tokens}
    ends = {end: n for n, tokens in enumerate(sentences) for _, end in tokens}

    def cause(entity: Entity) -> str:
        if len(entity.spans) > 1:
            return "discontinuous"
        if entity.start not in starts or entity.end not in ends:
            return "starts or ends off a token's edge"
        return (
            "crosses sentences"
            if starts[entity.start] != ends[entity.end]
            else "nested or overlapping"
        )

    for entity in document.entities:
        if entity not in kept:
            yield f"{document.id}, {entity.type} at {entity.start} to {entity.end}: {cause(entity)}"


def render(findings: Findings) -> str:
    lines = []
    for name, found in findings.items():
        sizes = ", ".join(
            f"{found[what]:,} {what}" for what in ("documents", "entities", "relations")
        )
        lines.append(f"{name}: {sizes}")
        for key, title in _TITLES.items():
            lines.append(f"  {title}: {len(found[key])}")
            lines += [f"    {item}" for item in found[key][:_SHOWN]]
            if len(found[key]) > _SHOWN:
                lines.append(f"    and {len(found[key]) - _SHOWN} more, which --json lists")
    return "\n".join(lines) + "\n"
