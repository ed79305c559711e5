"""The report as one page that needs no other file and no network."""

import base64
from collections import defaultdict
from typing import Any

import jinja2
import yaml
from markupsafe import Markup

from tverskyml._util.words import counted, listing
from tverskyml.report.contents import Report
from tverskyml.results.folder import settings_of


def to_html(report: Report) -> str:
    run = report.standings.results
    failures = defaultdict(list)
    for failure in run.provenance["failures"]:
        failures[failure["method"], failure["dataset"]].append(failure)
    config_text = yaml.safe_dump(settings_of(run), sort_keys=False, allow_unicode=True)
    splits = dict.fromkeys(
        ", ".join(
            f"{key} {value}" for key, value in facts.get("split", {}).items() if key != "checksum"
        )
        for facts in run.datasets.values()
    )
    values = {"run": run, "failures": failures, "splits": splits, "config_text": config_text}
    return render("tverskyml.report", "report.html", **vars(report) | values)


def render(package: str, template: str, /, **values: Any) -> Markup:
    """One of a package's templates, which may use the macros in exhibits.html."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([*map(jinja2.PackageLoader, (package, "tverskyml.report"))]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        base64=lambda content: base64.b64encode(content).decode(), counted=counted, listing=listing
    )
    return Markup(environment.get_template(template).render(values))
