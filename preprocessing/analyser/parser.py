"""The dependency parser: arc-standard shift-reduce, like GDep, with CRFsuite choosing each move.

It reads lower-cased words and our tags. A sentence of n tokens takes 2n - 1 moves, and any legal
sequence of moves gives a tree.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from preprocessing.analyser.features import Features
from preprocessing.analyser.taggers import Tagger
from preprocessing.document import Sentence
from preprocessing.tokens import fold

SHIFT = "shift"  # The other moves are `<LABEL` and `>LABEL`, which point at the dependent.


class _State:
    """A stack of subtrees and a queue of tokens. The index -1 stands for "no token"."""

    def __init__(self, sentence: Sentence) -> None:
        self.size = len(sentence)
        edge = ["-"] * 4
        self.words = [fold(token.text[:40]) for token in sentence] + edge
        self.tags = [token.pos for token in sentence] + edge
        self.chunks = [token.chunk for token in sentence] + edge
        self.heads = [-1] * self.size
        self.labels = ["ROOT"] * self.size + edge
        self.left = [[-1, -1] for _ in self.words]  # Each token's dependents, the outermost last.
        self.right = [[-1, -1] for _ in self.words]
        self.stack = [-1]
        self.next = 0
        self.last = SHIFT
        # For each token, the next finite verb's tag, unless a clause opens before it.
        self.verb_ahead = ["-"] * (self.size + 1)
        for index in reversed(range(self.size)):
            tag = self.tags[index]
            stops = tag in ("VBZ", "VBP", "VBD", "MD", "WDT", ":") or self.chunks[index] == "B-SBAR"
            self.verb_ahead[index] = tag if stops else self.verb_ahead[index + 1]

    def choices(self) -> Iterator[None]:
        """Pause at each point where there is more than one legal move."""
        while self.next < self.size or len(self.stack) > 2:
            if len(self.stack) > 2:
                yield
            else:
                self.move(SHIFT)

    def move(self, move: str) -> None:
        self.last = move
        if move == SHIFT:
            self.stack.append(self.next)
            self.next += 1
            return
        dependent = self.stack.pop(-2 if move[0] == "<" else -1)
        head = self.stack[-1]
        self.heads[dependent], self.labels[dependent] = head, move[1:]
        (self.left if move[0] == "<" else self.right)[head].append(dependent)

    def features(self) -> list[str]:
        """a, b and c are the top of the stack, and q, r and s the front of the queue."""
        words, tags, chunks, labels = self.words, self.tags, self.chunks, self.labels
        c, b, a = self.stack[-3:]
        q = self.next
        wa, wb, wq = words[a], words[b], words[q]
        ta, tb, tc, tq, tr, ts = tags[a], tags[b], tags[c], tags[q], tags[q + 1], tags[q + 2]
        al, ar, bl, br = self.left[a][-1], self.right[a][-1], self.left[b][-1], self.right[b][-1]
        al2, ar2, br2 = self.left[a][-2], self.right[a][-2], self.right[b][-2]
        both = f"{ta} {tb}"
        gap = min((a - b).bit_length(), 5)
        return [
            f"{number} {value}"
            for number, value in enumerate((
                wa, wb, wq, words[c], words[q + 1],
                f"{wa} {wb}", f"{wa} {wq}", f"{wa} {ta} {tb}", f"{wb} {both}", f"{wq} {both}",
                f"{wa} {tq}", f"{wb} {ta} {tq}", f"{wb} {tc} {words[c]}", f"{wb} {ta} {wq}",
                both, f"{both} {tq}", f"{both} {tc}", f"{both} {tc} {tq}", f"{both} {tq} {tr}",
                f"{ta} {tq} {tr} {ts}", f"{both} {tc} {tags[self.stack[-4]] if c >= 0 else ''}",
                f"{both} {gap}", f"{wa} {gap}", f"{wb} {gap}",
                f"{both} {tags[al]} {labels[al]}", f"{both} {tags[ar]} {labels[ar]}",
                f"{both} {tags[bl]} {labels[bl]}", f"{both} {tags[br]} {labels[br]}",
                f"{both} {words[al]}", f"{both} {words[br]}", f"{both} {words[ar]}",
                f"{wa} {words[ar]}", f"{wa} {tb} {tags[ar]}",
                f"{ta} {tq} {tags[al]} {tags[ar]}", f"{ta} {labels[al]} {labels[al2]} {tags[al2]}",
                f"{ta} {labels[ar]} {labels[ar2]} {tq}", f"{both} {labels[br]} {labels[br2]}",
                f"{both} {min(len(self.left[a]), 6)} {min(len(self.right[a]), 5)}",
                f"{both} {min(len(self.left[b]), 6)} {min(len(self.right[b]), 5)}",
                f"{both} {tags[a - 1]} {tags[b + 1]}", f"{both} {tags[q - 1]} {tq}",
                f"{chunks[a]} {chunks[b]} {chunks[q]} {chunks[q + 1]}",
                f"{both} {chunks[q]} {chunks[b + 1]}", f"{both} {self.last}",
                f"{ta} {tq} {self.last}", f"{both} {tq} {self.verb_ahead[q]}",
                f"{wb} {ta} {tc} {self.verb_ahead[q]}",
            ))
        ]  # fmt: skip


class Parser:
    def __init__(self, path: Path) -> None:
        self._classifier = Tagger(path)

    def __call__(self, sentence: Sentence) -> Sentence:
        """Add heads and labels to a tagged sentence."""
        state = _State(sentence)
        for _ in state.choices():
            features = state.features()
            [move] = self._classifier([features])
            if move == SHIFT and state.next == state.size:
                move = self._classifier.best_but(features, SHIFT)
            state.move(move)
        return tuple(
            token._replace(head=head, label=label)
            for token, head, label in zip(sentence, state.heads, state.labels, strict=False)
        )


def examples(sentences: Iterable[Sentence]) -> Iterator[tuple[Features, Sequence[str]]]:
    """The moves that rebuild each sentence's tree, as far as it is projective."""
    for sentence in sentences:
        last_dependent = {token.head: index for index, token in enumerate(sentence)}
        state = _State(sentence)
        for _ in state.choices():
            b, a = state.stack[-2:]
            if sentence[b].head == a:
                move = f"<{sentence[b].label}"
            elif sentence[a].head == b and last_dependent.get(a, -1) < state.next:
                move = f">{sentence[a].label}"
            elif state.next < state.size:
                move = SHIFT
            else:
                break
            move = move.replace("ROOT", "DEP")  # GDep puts this label on some other tokens too.
            yield [state.features()], [move]
            state.move(move)
