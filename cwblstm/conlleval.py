"""The scores of the CoNLL shared tasks' `conlleval`, which compares chunks of tags."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from cwblstm.scorer import count_by_type
from preprocessing import bio, files
from preprocessing.counts import Counts
from preprocessing.document import Entity
from preprocessing.errors import InputError
from preprocessing.formats.tokenised import TAG

Tags = Sequence[str]
_BOUNDARY = "-X-"


@dataclass(frozen=True)
class Result:
    tokens: int
    right: int
    types: dict[str, Counts]

    @property
    def overall(self) -> Counts:
        return Counts.total(self.types.values())

    @property
    def accuracy(self) -> float:
        return 100 * self.right / (self.tokens or 1)


def evaluate(sentences: Iterable[tuple[Tags, Tags]]) -> Result:
    """Each sentence is its gold tags and its predicted tags."""
    tokens = right = 0
    chunks = []
    for gold, predicted in sentences:
        tokens += len(gold)
        right += sum(a == b for a, b in zip(gold, predicted, strict=True))
        chunks.append((_entities(gold), _entities(predicted)))
    return Result(tokens, right, count_by_type(chunks))


def _entities(tags: Tags) -> list[Entity]:
    return [Entity("", kind, ((first, stop),)) for first, stop, kind in bio.chunks(tags)]


def read(file: files.File) -> Iterator[tuple[Tags, Tags]]:
    """The last two columns of a line are its gold and its predicted tag."""
    for block in files.read_blocks(file):
        gold: list[str] = []
        predicted: list[str] = []
        for number, line in block:
            columns = line.split()
            if columns[0] == _BOUNDARY:
                yield gold, predicted
                gold, predicted = [], []
            elif len(columns) >= 3 and all(TAG.fullmatch(tag) for tag in columns[-2:]):
                gold.append(columns[-2])
                predicted.append(columns[-1])
            else:
                cause = "expected a token, then a gold and a predicted tag such as O or B-NP"
                raise InputError.at(file, number, cause)
        yield gold, predicted


def render(result: Result) -> str:
    def scores(c: Counts) -> str:
        return f"precision: {c.precision:6.2f}%; recall: {c.recall:6.2f}%; FB1: {c.f1:6.2f}"

    tp, fp, fn = result.overall
    lines = [
        f"processed {result.tokens} tokens with {tp + fn} phrases; "
        f"found: {tp + fp} phrases; correct: {tp}."
    ]
    if result.tokens:
        lines.append(f"accuracy: {result.accuracy:6.2f}%; {scores(result.overall)}")
    lines += [f"{kind:>17}: {scores(c)}  {c.tp + c.fp}" for kind, c in result.types.items()]
    return "\n".join(lines) + "\n"
