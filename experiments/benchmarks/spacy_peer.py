"""spaCy's default entity recogniser as a command. It runs in a Python of its own, which has spaCy.

python spacy_peer.py train CORPUS.jsonl MODEL
python spacy_peer.py tag TEXTS.jsonl MODEL > TAGGED.jsonl
"""

import json
import random
import sys
from collections.abc import Iterator
from typing import Any

import spacy

_EPOCHS = 10
_TRAINING_BATCH = 4  # Documents.
_TAGGING_BATCH = 64


def _read(path: str) -> Iterator[dict[str, Any]]:
    with open(path, encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def train(corpus: str, model: str) -> None:
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner")
    examples = []
    for record in _read(corpus):
        gold = nlp.make_doc(record["text"])
        spans = (
            gold.char_span(*entity["spans"][0], entity["type"], alignment_mode="expand")
            for entity in record["entities"]
        )
        gold.ents = spacy.util.filter_spans(filter(None, spans))
        examples.append(spacy.training.Example(nlp.make_doc(record["text"]), gold))
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(_EPOCHS):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, _TRAINING_BATCH):
            nlp.update(batch, drop=0.1, sgd=optimizer)
    nlp.to_disk(model)


def tag(texts: str, model: str) -> None:
    pairs = ((record["text"], record["id"]) for record in _read(texts))
    for doc, name in spacy.load(model).pipe(pairs, as_tuples=True, batch_size=_TAGGING_BATCH):
        entities = [
            {"type": span.label_, "spans": [[span.start_char, span.end_char]], "text": span.text}
            for span in doc.ents
        ]
        print(json.dumps({"id": name, "text": doc.text, "entities": entities}))


if __name__ == "__main__":
    {"train": train, "tag": tag}[sys.argv[1]](*sys.argv[2:])
