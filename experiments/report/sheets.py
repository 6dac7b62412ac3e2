"""A table of text, and its forms: terminal, Markdown, CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?%?")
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
        """From rows keyed by column. A column that is empty throughout is left out."""
        names = dict.fromkeys(name for row in rows for name in row)
        columns = [name for name in names if any(row.get(name) for row in rows)]
        cells = [[" ".join(row.get(name, "").split()) for name in columns] for row in rows]
        return cls(title, columns, cells, notes)

    def numeric(self) -> list[bool]:
        """For each column, whether its cells begin with numbers, and so align on the right."""
        return [
            number > 0 and all(re.match(r"\[?[-+]?\d|$", row[number]) for row in self.rows)
            for number in range(len(self.columns))
        ]


def terminal(sheet: Sheet) -> str:
    stdout = Console()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, numeric in zip(sheet.columns, sheet.numeric(), strict=True):
        table.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in sheet.rows:
        table.add_row(*map(Text, row))
    console = stdout if stdout.is_terminal else Console(width=400)
    with console.capture() as captured:
        console.print(
            Text(sheet.title, "bold"),
            "",
            table,
            *[""] * bool(sheet.notes),
            *map(Text, sheet.notes),
            sep="\n",
        )
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def markdown(sheet: Sheet) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\|*_<&`]|\](?=[(\[])", r"\\\g<0>", text)

    rule = ["--:" if numeric else "---" for numeric in sheet.numeric()]
    grid = [list(map(escape, sheet.columns)), rule, *(list(map(escape, row)) for row in sheet.rows)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in grid)
    return "\n\n".join([f"**{escape(sheet.title)}**", table, *map(escape, sheet.notes)]) + "\n"


def comma_separated(sheet: Sheet) -> str:
    """A spreadsheet would run a cell that begins like a formula; an apostrophe keeps it text."""

    def escape(cell: str) -> str:
        return (
            f"'{cell}" if cell.startswith(tuple("=+-@")) and not _NUMBER.fullmatch(cell) else cell
        )

    stream = io.StringIO()
    rows = (map(escape, row) for row in (sheet.columns, *sheet.rows))
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def latex(sheet: Sheet) -> str:
    """Needs the booktabs package."""

    def escape(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in text)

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
    "csv": comma_separated,
    "latex": latex,
}
