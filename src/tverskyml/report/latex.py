"""A table as LaTeX floats that stay readable in a two-column paper."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from tverskyml.report.formats import printable
from tverskyml.report.table import Cell, ReportTable

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # or \\ takes them as options
    **{
        character: f"\\{command}{{}}"
        for character, command in {
            "\\": "textbackslash",
            "~": "textasciitilde",
            "^": "textasciicircum",
            "<": "textless",
            ">": "textgreater",
            "|": "textbar",
            "`": "textasciigrave",
            "–": "textendash",
            **dict(
                zip("ßæÆœŒøØłŁ", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L"], strict=True)
            ),
        }.items()
    },
    "α": r"$\alpha$",
    "γ": r"$\gamma$",
    "δ": r"$\delta$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "†": r"$^\dagger$",
    "▲": r"$\bigtriangleup$",
    "▼": r"$\bigtriangledown$",
    "−": "$-$",
    "’": "'",
    "“": "``",
    "”": "''",
}
_LATEX_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
# In characters: what fits in one column and across two, and what is set as a paragraph.
_COLUMN, _PAGE, _PROSE = 54, 106, 70
_MOST_ROWS = 42


def to_latex(table: ReportTable) -> str:
    """One float, or several where one would have to shrink to fit the page."""
    upright = sum(_widths(table, upright=False)) > _PAGE
    rows = table.rows
    starts = range(0, len(rows), math.ceil(len(rows) / math.ceil(len(rows) / _MOST_ROWS)))
    floats = []
    for at, (columns, start) in enumerate(product(_column_sets(table, upright), starts)):
        chosen = [[row[column] for column in columns] for row in rows[start : start + starts.step]]
        in_body = max(len(table.body) - start, 0)
        part = replace(
            table,
            name=f"{table.name}-{at + 1}" if at else table.name,
            caption="Continued." if at else table.caption,
            columns=[table.columns[column] for column in columns],
            body=chosen[:in_body],
            footer=chosen[in_body:],
        )
        floats.append(_float(part, upright))
    return "% Needs \\usepackage{booktabs, graphicx}.\n" + "\n".join(floats)


def _widths(table: ReportTable, upright: bool) -> list[int]:
    """Each column's, with its margins."""
    return [
        max(1 if upright else len(heading), *(len(row[at].text) for row in table.rows)) + 2
        for at, (_, heading) in enumerate(table.columns)
    ]


def _column_sets(table: ReportTable, upright: bool) -> Iterator[list[int]]:
    """Runs of columns that fit the page beside the first, with groups kept whole where they fit."""
    widths = _widths(table, upright)
    if max(widths) > _PROSE:
        yield list(range(len(widths)))
        return
    current = [0]
    for at in range(1, len(widths)):
        group = table.columns[at][0]
        opens_group = group and group != table.columns[at - 1][0]
        coming = (
            [i for i, (g, _) in enumerate(table.columns) if g == group] if opens_group else [at]
        )
        if len(current) > 1 and sum(widths[i] for i in (*current, *coming)) > _PAGE:
            yield current
            current = [0]
        current.append(at)
    yield current


def _float(table: ReportTable, upright: bool) -> str:
    """It still shrinks to the line's width if it must, as on a narrow page."""

    def line(cells: Iterable[Cell]) -> str:
        texts = ((r"\textbf{%s}" if cell.bold else "%s") % _latex(cell.text) for cell in cells)
        return " & ".join(texts) + r" \\"

    widths = _widths(table, upright)
    headings = [_latex(heading) for _, heading in table.columns]
    if upright and max(widths) <= _PROSE:
        headings[1:] = [rf"\rotatebox{{90}}{{{heading}}}" for heading in headings[1:]]
    environment = "table*" if sum(widths) > _COLUMN else "table"
    lines = [
        rf"\begin{{{environment}}}[tbp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_latex(table.title)}. {_latex(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{_alignment(table, widths)}}}",
        r"\toprule",
        *_latex_groups(table),
        " & ".join(headings) + r" \\",
        *([r"\midrule", *map(line, table.body)] if table.body else []),
        *([r"\midrule", *map(line, table.footer)] if table.footer else []),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def _alignment(table: ReportTable, widths: Sequence[int]) -> str:
    """Paragraphs share what the other columns leave of the page."""
    prose = [width**0.5 * (width > _PROSE) for width in widths]
    left = max(_PAGE - sum(width for width in widths if width <= _PROSE), _PAGE / 2)
    return "".join(
        f"p{{{0.5 * left * share / sum(prose):.1f}em}}" if share else "l" if is_text else "r"
        for is_text, share in zip(table.is_text, prose, strict=True)
    )


def _latex(text: str) -> str:
    text = "".join(map(_latex_character, unicodedata.normalize("NFC", printable(text))))
    return re.sub("-(?=-)", "-{}", text)


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter.isalpha() and letter.isascii() and accent in _LATEX_ACCENTS:
        return f"\\{_LATEX_ACCENTS[accent]}{{{letter}}}"
    return f"{{[U+{ord(character):04X}]}}"  # pdfLaTeX stops at a character that its fonts lack


def _latex_groups(table: ReportTable) -> list[str]:
    headings, rules, start = [], [], 1
    for group, length in table.groups:
        headings.append(rf"\multicolumn{{{length}}}{{c}}{{{_latex(group)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{start}-{start + length - 1}}}")
        start += length
    return [" & ".join(headings) + r" \\", " ".join(rules)] if headings else []
