"""The results in the README and docs. They are generated, between markers, and then verified."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path

from experiments.report import answers, cards, figures, findings
from experiments.report.sheets import Sheet, markdown, prose
from experiments.report.study import Study
from experiments.runs.experiment import digest
from experiments.runs.verification import Findings
from preprocessing import files
from preprocessing.errors import InputError
from preprocessing.vectors import table

PLOT = "docs/claims.svg"
Blocks = Mapping[tuple[str, str], str]  # By file and name.


def _neighbours() -> Sheet:
    rows = []
    for name in ("domain", "skipgram", "glove", "subwords"):
        vectors = table.load(name)
        for word in ("ataxia", "warfarin", "lactobacillus"):
            near = vectors.nearest(vectors.rows([word])[0], 5, but=word) if word in vectors else []
            rows.append([name, word, ", ".join(near) or "(too rare in its text to have a vector)"])
    return Sheet("Nearest words by cosine", ["Vectors", "Word", "Neighbours"], rows)


def _deviations(study: Study, paper: int) -> Sheet:
    rows = [[d.part, d.theirs, d.ours] for d in study.claims.deviations if d.paper == paper]
    title = f"Paper {paper}: {study.paper_names()[paper]}"
    return Sheet(title, ["Part", "The paper, or its code", "Ours, and why"], rows)


def blocks(study: Study) -> Blocks:
    sheets: dict[tuple[str, str], Iterable[Sheet]] = {
        ("README.md", "summary"): [findings.headline(study)],
        ("docs/replication.md", "verdicts"): [findings.tally(study), *findings.details(study)],
        ("docs/replication.md", "selection"): [findings.selection(study)],
        ("docs/claims.md", "costs"): [findings.costs(study)],
        ("docs/deviations.md", "deviations"): [_deviations(study, p.number) for p in study.papers],
        ("docs/vectors.md", "neighbours"): [_neighbours()],
        ("docs/models.md", "cards"): map(cards.sheet, cards.CARDS),
    }
    sheets["docs/results.md", "tables"] = [s for t in study.tables for s in study.view(t).sheets()]
    answer = prose([(name, [text]) for name, text in answers.answers(study)], "markdown")
    texts = {key: "\n".join(map(markdown, some)) for key, some in sheets.items()}
    return {("README.md", "answer"): f"{answer}\n{answers.basis(study)}\n"} | texts


def _find(path: Path, name: str) -> re.Match[str]:
    text = files.read_text(path).replace("\r\n", "\n")
    start, end = f"<!-- generated: {name} -->\n", "<!-- end -->"
    if not (match := re.search(f"{re.escape(start)}(.*?){end}", text, re.DOTALL)):
        raise InputError(f"{path}: lacks `{start.strip()}` and `{end}`")
    return match


def _plotted(study: Study) -> str:
    """Its bytes depend on Matplotlib's version, so the plot carries a digest of what it shows."""
    shown = [
        (v.claim.says, v.claim.figure, a.verdict, figures.interval(a.interval))
        for v in study.verdicts
        for a in (v.here, v.general)
        if v.claim.primary
    ]
    return digest(shown)


def mismatches(study: Study, expected: Blocks, root: Path) -> Iterator[str]:
    for (file, name), text in expected.items():
        try:
            match = _find(root / file, name)
        except (InputError, OSError) as error:
            yield str(error)
            continue
        lines = zip_longest(match[1].splitlines(), text.splitlines(), fillvalue="")
        first = match.string.count("\n", 0, match.start(1)) + 1
        for number, (printed, computed) in enumerate(lines, first):
            if printed != computed:
                yield f"{file}, line {number}: prints {printed!r}; the archive gives {computed!r}"
                break
    if not (root / PLOT).exists() or _plotted(study) not in files.read_text(root / PLOT):
        yield f"{PLOT}: was not drawn from this archive"


def verify(study: Study, root: Path | None, outcome: Findings) -> None:
    """Compute the tables and verdicts again, and compare them with what a checkout's docs print."""
    expected = blocks(study)
    tables, verdicts = len(study.tables), len(study.verdicts)
    outcome.checked.append(f"{tables} tables and {verdicts} verdicts, computed again")
    if root is None:
        outcome.unchecked.append(
            "the README and docs, which are in a checkout; name it with --docs"
        )
        return
    outcome.problems += mismatches(study, expected, root)
    pages = ", ".join(dict.fromkeys(file for file, _ in expected))
    outcome.checked.append(
        f"{PLOT}, and the generated answer and tables in {pages}. No other text states a "
        "verdict, and this check reads none"
    )


def publish(study: Study, root: Path) -> None:
    from experiments.report import plots

    for (file, name), text in blocks(study).items():
        match = _find(root / file, name)
        files.write(
            root / file, match.string[: match.start(1)] + text + match.string[match.end(1) :]
        )
    files.write(root / PLOT, plots.overview(study, _plotted(study)))
