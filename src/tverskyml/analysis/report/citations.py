"""BibTeX for all that a study has used: records, rivals and datasets."""

import re
from collections.abc import Iterable, Iterator
from importlib.resources import files

from tverskyml.analysis.report.latex import escaped
from tverskyml.results.provenance import Record
from tverskyml.results.records import release_of
from tverskyml.results.results import Results

_RECORD = """\
@misc{{tverskyml-{name}-{edition},
  author = {{{{The tverskyml developers}}}},
  title = {{The tverskyml record \\texttt{{{title}}}, edition {edition}}},
  year = {{{year}}},
  note = {{Recorded scores of multi-label classifiers under the {{Tversky}} loss{release}}},
}}
"""
_CREDIT = """\
@misc{{dataset-{name},
  key = {{{name}}},
  title = {{The dataset {title}}},
  note = {{{credit}}},
}}
"""


def record_entries(records: Iterable[Record]) -> str:
    def entry(record: Record) -> str:
        release = f", made with tverskyml {version}" if (version := release_of(record)) else ""
        return _RECORD.format(title=escaped(record.name), release=release, **vars(record))

    return "\n".join(map(entry, records))


def bibliography(run: Results) -> str:
    return "\n".join(filter(None, [record_entries(run.provenance.records), *_entries(run)]))


def _entries(run: Results) -> Iterator[str]:
    """In ``references.bib``, an entry's ``keywords`` are the configs that it stands for."""
    datasets = {name: facts for name, facts in run.datasets.items() if not facts.get("own")}
    used, cited = {*map(run.config_name, run.methods), *datasets}, set()
    library = files(__package__).joinpath("references.bib").read_text()
    for entry, keywords in re.findall(r"(?ms)^(@.*?keywords = \{(.*?)\}.*?^\}\n)", library):
        if names := used.intersection(re.findall(r"\w+", keywords)):
            cited |= names
            yield entry.replace(f"{{{keywords}}}", f"{{{', '.join(sorted(names))}}}")
    for name, facts in datasets.items():
        if name not in cited and facts.get("credit"):
            key, credit = re.sub(r"\W", "_", name), escaped(facts["credit"])
            yield _CREDIT.format(name=key, title=escaped(name), credit=credit)
