"""A table as CSV, Markdown or terminal text. A name stays text in each."""

import csv
import io
import re
from collections.abc import Iterable

from tverskyml._util.files import spreadsheet_text
from tverskyml.report.table import BLANK, Cell, ReportTable


def to_csv(table: ReportTable) -> str:
    """Numbers to ten digits. A column with ± becomes two."""
    has_spread = [
        any(c.spread is not None for c in cells) for cells in zip(*table.rows, strict=True)
    ]

    def field(cell: Cell) -> str:
        if cell.value is not None:
            return f"{cell.value:.10g}"
        return "" if cell == BLANK else _csv(cell.text)

    def line(pairs: Iterable[tuple[str, str]]) -> list[str]:
        return [
            text for pair, wide in zip(pairs, has_spread, strict=True) for text in pair[: 1 + wide]
        ]

    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(line((text, f"{text} ±") for text in map(_csv, table.headings)))
    for row in table.rows:
        writer.writerow(
            line((field(c), "" if c.spread is None else f"{c.spread:.10g}") for c in row)
        )
    return file.getvalue()


def to_markdown(table: ReportTable) -> str:
    rows = [
        [_markdown(heading) for heading in table.headings],
        [":--" if is_text else "--:" for is_text in table.is_text],
        *(
            [("**{}**" if c.bold else "{}").format(_markdown(c.text)) for c in row]
            for row in table.rows
        ),
    ]
    title = f"{table.number}. {table.title}" if table.number else table.title
    lines = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"**{_markdown(title)}.** {_markdown(table.caption)}\n\n{lines}"


def to_text(table: ReportTable) -> str:
    rows = [[heading for _, heading in table.columns]]
    rows += [[printable(cell.text) for cell in row] for row in table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            text.ljust(width) if is_text else text.rjust(width)
            for text, width, is_text in zip(row, widths, table.is_text, strict=True)
        )
        for row in rows
    ]
    spans = iter(widths)
    groups = [g.center(sum(next(spans) + 2 for _ in range(n)) - 2) for g, n in table.groups]
    return "\n".join(line.rstrip() for line in ["  ".join(groups), *lines] if line)


def printable(text: str) -> str:
    """``text`` on one line, with no control character."""
    return "".join(character if character.isprintable() else " " for character in text)


def _csv(text: str) -> str:
    return spreadsheet_text(printable(text))


def _markdown(text: str) -> str:
    # An underscore inside a word is not emphasis.
    text = re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
