"""Write a report's tables, figures and page."""

from collections.abc import Iterator
from pathlib import Path

from tverskyml._util.errors import UserError
from tverskyml.report.contents import Report
from tverskyml.report.formats import printable, to_csv, to_markdown, to_text
from tverskyml.report.latex import to_latex
from tverskyml.report.page import to_html
from tverskyml.report.plot import Plot
from tverskyml.results.ownership import REPORT_MANIFEST, replace_files

_PAGE = "report.html"


def write_report(report: Report, output: Path) -> Path:
    """Write ``tables/``, ``figures/`` and the page, and return the page's path."""
    files = dict(_files(report))
    try:
        replace_files(output, files, REPORT_MANIFEST)
    except OSError as error:
        raise UserError(
            f"{output}: cannot write the report ({error.strerror}). Give it a writable folder "
            "with free space."
        ) from error
    return output / _PAGE


def for_terminal(report: Report, page: Path) -> str:
    paragraphs = [
        *map(printable, report.notices),
        *(f"{table.title}\n{to_text(table)}" for table in report.printed),
        "\n".join(f"- {printable(finding)}" for finding in report.findings),
        f"Report: {page}",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _files(report: Report) -> Iterator[tuple[str, bytes]]:
    for exhibit in report.exhibits():
        if isinstance(exhibit, Plot):
            yield f"figures/{exhibit.name}.pdf", exhibit.pdf
            yield f"figures/{exhibit.name}.png", exhibit.png
        else:
            for suffix, render in {"csv": to_csv, "md": to_markdown, "tex": to_latex}.items():
                yield f"tables/{exhibit.name}.{suffix}", render(exhibit).encode()
    yield _PAGE, to_html(report).encode()
