"""The report as one page that needs no other file and no network."""

import base64
from collections import defaultdict

import jinja2
import yaml

from tverskyml.analysis import claim_tables, slides
from tverskyml.analysis.contents import Contents
from tverskyml.analysis.departures import base_name, departures
from tverskyml.analysis.names import counted, listing


def to_html(contents: Contents) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tverskyml.analysis"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        base64=lambda content: base64.b64encode(content).decode(), counted=counted, listing=listing
    )
    run = contents.study.results
    failures = defaultdict(list)
    for failure in run.provenance["failures"]:
        failures[failure["method"], failure["dataset"]].append(failure)
    return environment.get_template("report.html").render(
        **vars(contents),
        run=run,
        failures=failures,
        base=base_name(run),
        departures=departures(run),
        evidence_table=claim_tables.evidence_table,
        claim_rules=claim_tables.RULES,
        slides_introduction=slides.INTRODUCTION,
        config_text=yaml.safe_dump(run.config, sort_keys=False, allow_unicode=True),
    )
