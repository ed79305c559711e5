"""Write a run's tables, figures and page."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from tverskyml._errors import UserError
from tverskyml._files import atomic_write
from tverskyml.analysis.contents import Contents, gather
from tverskyml.analysis.formats import printable, to_csv, to_latex, to_markdown, to_text
from tverskyml.analysis.page import to_html
from tverskyml.analysis.plot import Plot
from tverskyml.analysis.results import FORMAT_VERSION, load_results
from tverskyml.analysis.study import analyse
from tverskyml.analysis.table import Table

_PAGE = "report.html"
# Lists the last report's files, so that the next removes those and nothing of the user's.
_MANIFEST = ".report-files.json"
_OURS = re.compile(r"tables/[\w.+-]+\.(csv|md|tex)|figures/[\w.+-]+\.(pdf|png)")


def write_report(folder: Path, output: Path | None = None) -> str:
    """Write ``tables/``, ``figures/`` and ``report.html``, and return a summary for a terminal.

    They go into ``output``, which is by default the result folder itself.
    """
    contents = gather(analyse(load_results(folder)))
    output = Path(output or folder)
    files = dict(_files(contents))
    manifest = json.dumps({"format_version": FORMAT_VERSION, "files": sorted(files)}, indent=1)
    try:
        for stale in _written_before(output) - files.keys():
            (output / stale).unlink(missing_ok=True)
        for name, content in {_MANIFEST: f"{manifest}\n".encode(), **files}.items():
            with atomic_write(output / name) as file:
                file.write(content)
    except OSError as error:
        raise UserError(
            f"{output}: cannot write the report ({error.strerror}). Give it a writable folder "
            "with free space."
        ) from error
    return _summary(contents, output)


def _files(contents: Contents) -> Iterator[tuple[str, bytes]]:
    for exhibit in chain.from_iterable(contents.exhibits.values()):
        if isinstance(exhibit, Plot):
            yield f"figures/{exhibit.name}.pdf", exhibit.pdf
            yield f"figures/{exhibit.name}.png", exhibit.png
        else:
            for suffix, render in {"csv": to_csv, "md": to_markdown, "tex": to_latex}.items():
                yield f"tables/{exhibit.name}.{suffix}", render(exhibit).encode()
    yield _PAGE, to_html(contents).encode()


def _written_before(output: Path) -> set[str]:
    try:
        return set(filter(_OURS.fullmatch, json.loads((output / _MANIFEST).read_bytes())["files"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()


def _summary(contents: Contents, output: Path) -> str:
    exhibits = contents.exhibits.get("slides") or contents.exhibits.get("summary", [])
    paragraphs = [
        *map(printable, contents.notices),
        *(f"{each.title}\n{to_text(each)}" for each in exhibits if isinstance(each, Table)),
        "\n".join(f"- {printable(finding)}" for finding in contents.findings),
        f"Report: {output / _PAGE}",
    ]
    return "\n\n".join(filter(None, paragraphs))
