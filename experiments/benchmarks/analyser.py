"""The analyser: its agreement with GDep on text that it never trained on, and its speed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from cwblstm import conlleval
from experiments.benchmarks.timing import race
from experiments.corpora import bb, gimli, ner
from preprocessing.analyser import bundled
from preprocessing.counts import Counts
from preprocessing.document import Document, Sentence, Token
from preprocessing.sentences import split_sentences
from preprocessing.tokens import gdep_tokens, sentence_tokens

_SPLITS = ("train", "dev", "test")


def agreement(reference: Sequence[Sentence], case: Callable[[str], str] = str) -> dict[str, float]:
    """On GDep's tokens, in percent. `entity F` is against the reference's entity column."""
    pairs: list[tuple[Token, Token]] = []
    entities = []
    for sentence in reference:
        words, spans = [case(token.text) for token in sentence], [(0, -1)]
        for word in words:
            spans.append((spans[-1][1] + 1, spans[-1][1] + 1 + len(word)))
        ours = bundled().parse(" ".join(words), spans[1:])
        pairs += zip(sentence, ours, strict=True)
        entities.append(([t.entity for t in sentence], [t.entity for t in ours]))
    found = {
        column: 100 * sum(getattr(a, column) == getattr(b, column) for a, b in pairs) / len(pairs)
        for column in ("pos", "chunk", "head", "label")
    }
    found["stem"] = 100 * sum(case(a.stem) == b.stem for a, b in pairs) / len(pairs)
    return found | {"entity F": conlleval.evaluate(entities).overall.f1}


def boundaries() -> Counts:
    """Whole sentences' spans against the organisers', over all of BB-event."""
    gold, parts = bb.organisers_sentences(), []
    for document in (document for split in _SPLITS for document in bb.documents(split)):
        theirs, ours = set(gold[document.id]), set(split_sentences(document.text))
        parts.append((len(theirs & ours), len(ours - theirs), len(theirs - ours)))
    return Counts.total(parts)


def _speed(label: str, documents: Sequence[Document]) -> str:
    """From raw text, so it includes splitting and tokenising."""
    tag, parse = bundled().tag, bundled().parse

    def apply(step: Callable) -> int:
        return sum(len(step(d.text, s)) for d in documents for s in sentence_tokens(d, gdep_tokens))

    seconds = race({"tagging": lambda: apply(tag), "parsing": lambda: apply(parse)}, 1)
    tokens = apply(lambda _, sentence: sentence)
    rates = "; ".join(f"{name} {tokens / taken:,.0f} tokens/s" for name, taken in seconds.items())
    return f"Analyser, {label} ({tokens:,} tokens): {rates}"


def run() -> Iterator[str]:
    abstracts = ner.ncbi().train
    yield _speed("50 abstracts", abstracts[:50])
    joined = replace(abstracts[0], text=" ".join(d.text for d in abstracts[50:550]))
    yield _speed("500 abstracts as one text", [joined])

    jnlpba = gimli.jnlpba("test")
    parses = [s for split in _SPLITS for d in bb.with_gdep_parses(split) for s in d.parse]
    for name, reference, case in (
        ("JNLPBA test", jnlpba, str),
        ("JNLPBA test in lower case", jnlpba, str.lower),
        ("BC2GM test", gimli.parses("bc2gm", "test"), str),
        ("BB-event", parses, str),
    ):
        found = agreement(reference, case)
        if reference is not jnlpba:  # Only it has gold entities.
            del found["entity F"]
        yield f"Agreement with GDep, {name}: " + ", ".join(f"{k} {v:.2f}" for k, v in found.items())
    yield f"Sentence boundaries against the BB organisers': F {boundaries().f1:.2f}"
