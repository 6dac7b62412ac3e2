"""A table of text, and its forms: terminal, Markdown, CSV and LaTeX."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from preprocessing.formats import spreadsheet
from preprocessing.messages import printable

_LABELS = ("Corpus", "Split", "System", "A", "B", "Id", "Claim", "Row", "Part", "Paper", "Claims")
_GAP = 2
_LATEX = {
    **{c: f"\\{c}" for c in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After a row's end, a bracket would be read as an option.
    "*": "{*}",
    "±": r"$\pm$",
}


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, title: str, rows: Sequence[dict[str, str]], notes: Sequence[str] = ()) -> "Sheet":
        """From rows keyed by column. An empty column is left out, and so are control codes."""
        names = dict.fromkeys(name for row in rows for name in row)
        columns = [name for name in names if any(row.get(name) for row in rows)]
        cells = [
            [" ".join(printable(row.get(name, "")).split()) for name in columns] for row in rows
        ]
        return cls(printable(title), columns, cells, list(map(printable, notes)))

    def numeric(self) -> list[bool]:
        """For each column, whether its cells begin with numbers, and so align on the right."""
        return [
            number > 0 and all(re.match(r"\[?[-+]?\d|$", row[number]) for row in self.rows)
            for number in range(len(self.columns))
        ]


def _column_groups(sheet: Sheet, width: int) -> list[list[int]]:
    """Columns that do not fit go on in another block, which repeats those that name the rows."""
    needs = [
        _GAP + max(map(len, [*name.split(), *(row[n] for row in sheet.rows)]))
        for n, name in enumerate(sheet.columns)
    ]
    labels = list(takewhile(lambda n: sheet.columns[n] in _LABELS, range(len(needs)))) or [0]
    if sum(needs[n] for n in labels) > width * 0.7:  # Then wrapping the labels takes less room.
        needs = [
            min(need, width // 2 // len(labels)) if n in labels else need
            for n, need in enumerate(needs)
        ]
    groups = [labels.copy()]
    for n in range(len(labels), len(needs)):
        if groups[-1] != labels and sum(needs[k] for k in [*groups[-1], n]) - _GAP > width:
            groups.append(labels.copy())
        groups[-1].append(n)
    return groups


def terminal(sheet: Sheet) -> str:
    stdout = Console()
    console = stdout if stdout.is_terminal else Console(width=400)
    numeric = sheet.numeric()
    with console.capture() as captured:
        console.print(Text(sheet.title, "bold"))
        for group in _column_groups(sheet, console.width):
            table = Table(
                box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
            )
            for n in group:
                justify: Any = "right" if numeric[n] else "left"
                table.add_column(
                    Text(_heading(sheet, n, console)),
                    justify=justify,
                    overflow="fold",
                    no_wrap=numeric[n],
                )
            for row in sheet.rows:
                if any(row[n] for n in group if sheet.columns[n] not in _LABELS):
                    table.add_row(*(Text(row[n]) for n in group))
            console.print("", table, sep="\n")
        if sheet.notes:
            console.print(Text("\n".join(["", *sheet.notes])))
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def prose(sections: Iterable[tuple[str, Sequence[str]]], form: str = "text") -> str:
    """Paragraphs under their headings, in one of `FORMS`."""
    if form == "markdown":
        parts = (f"**{_in_markdown(h)}.** {_in_markdown(' '.join(t))}" for h, t in sections)
    elif form == "latex":
        parts = (rf"\paragraph{{{_in_latex(h)}.}} {_in_latex(' '.join(t))}" for h, t in sections)
    else:
        fill = partial(textwrap.fill, width=min(Console().width, 100), break_on_hyphens=False)
        indented = partial(fill, initial_indent="  ", subsequent_indent="  ")
        parts = ("\n".join([fill(h), *map(indented, t)]) for h, t in sections)
    return printable("\n\n".join(parts)) + "\n"


def _heading(sheet: Sheet, column: int, console: Console) -> str:
    """On a screen, a heading is wrapped to the width of its cells."""
    width = max((len(row[column]) for row in sheet.rows), default=1) if console.is_terminal else 99
    return textwrap.fill(
        sheet.columns[column],
        max(width, *map(len, sheet.columns[column].split())),
        break_long_words=False,
    )


def _in_markdown(text: str) -> str:
    return re.sub(r"[\\|*_<&`]|\](?=[(\[])", r"\\\g<0>", text)


def markdown(sheet: Sheet) -> str:
    escape = _in_markdown
    rule = ["--:" if numeric else "---" for numeric in sheet.numeric()]
    grid = [list(map(escape, sheet.columns)), rule, *(list(map(escape, row)) for row in sheet.rows)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in grid)
    return "\n\n".join([f"**{escape(sheet.title)}**", table, *map(escape, sheet.notes)]) + "\n"


def comma_separated(lines: Sequence[Mapping[str, Any]]) -> str:
    """One table with one header, from rows keyed by column. Numbers keep four decimals."""

    def cell(value: Any) -> Any:
        return float(f"{value:.4f}") if isinstance(value, float) and abs(value) > 1e-3 else value

    columns = list(dict.fromkeys(name for line in lines for name in line))
    cells = ([cell(line.get(name)) for name in columns] for line in lines)
    return spreadsheet.render_rows([columns, *cells])


def _in_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in text)


def latex(sheet: Sheet) -> str:
    """Needs the booktabs package."""
    escape = _in_latex
    head, *body = (" & ".join(map(escape, row)) + r" \\" for row in (sheet.columns, *sheet.rows))
    alignment = "".join("r" if numeric else "l" for numeric in sheet.numeric())
    lines = [
        r"\begin{table}",
        rf"\caption{{{escape(' '.join([f'{sheet.title}.', *sheet.notes]))}}}",
    ]
    lines += [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


FORMS: dict[str, Callable[[Sheet], str]] = {
    "text": terminal,
    "markdown": markdown,
    "latex": latex,
}
