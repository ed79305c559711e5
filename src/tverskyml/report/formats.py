"""A table as CSV, Markdown, LaTeX or terminal text. A name stays text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

from tverskyml._files import spreadsheet_text
from tverskyml.report.table import BLANK, Cell, ReportTable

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
# In characters: a longer cell is set as a paragraph, and longer headings are turned upright.
_LATEX_PROSE = 70
_LATEX_HEADINGS = 110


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


def to_latex(table: ReportTable) -> str:
    """A float that shrinks to the line's width if it must."""

    def line(cells: Iterable[Cell]) -> str:
        texts = ((r"\textbf{%s}" if cell.bold else "%s") % _latex(cell.text) for cell in cells)
        return " & ".join(texts) + r" \\"

    longest = [max(len(cell.text) for cell in cells) for cells in zip(*table.rows, strict=True)]
    alignment = "".join(
        f"p{{{round(length**0.5 * 0.6)}cm}}" if length > _LATEX_PROSE else "l" if is_text else "r"
        for is_text, length in zip(table.is_text, longest, strict=True)
    )
    headings = [_latex(heading) for _, heading in table.columns]
    if sum(len(heading) for _, heading in table.columns) > _LATEX_HEADINGS:
        headings[1:] = [rf"\rotatebox{{90}}{{{heading}}}" for heading in headings[1:]]
    lines = [
        r"% Needs \usepackage{booktabs, graphicx}.",
        r"\begin{table}[htbp]",
        r"\centering",
        rf"\caption{{{_latex(table.title)}. {_latex(table.caption)}}}",
        rf"\label{{tab:{table.name}}}",
        r"\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *_latex_groups(table),
        " & ".join(headings) + r" \\",
        r"\midrule",
        *map(line, table.body),
        *([r"\midrule", *map(line, table.footer)] if table.footer else []),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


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
