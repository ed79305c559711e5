"""What each method cost, and on which machine."""

import pandas as pd

from tverskyml._util.words import counted, listing
from tverskyml.analysis.standings import Standings
from tverskyml.report.table import BLANK, Cell, ReportTable, contest, ungrouped
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import SECONDS


def seconds(standings: Standings) -> pd.DataFrame:
    """By method, to fit and to predict one fold of every dataset. NaN where it was not timed."""
    sums = {column: standings.cells(column).sum(skipna=False) for column in SECONDS}
    return pd.DataFrame(sums) / len(standings.scenarios)


def timed_elsewhere(standings: Standings) -> list[str]:
    """The methods that were timed on another machine than the control."""
    timed = list(seconds(standings).dropna().index)
    machines = standings.results.machines
    home = [machines(method)[:1] for method in (standings.control, *timed) if method in timed]
    return [method for method in timed if machines(method) != home[0]]


def time_table(standings: Standings) -> ReportTable:
    """A time from another machine is marked, and is never the best."""
    times, away = seconds(standings), timed_elsewhere(standings)
    times["total"] = times.sum(axis=1, skipna=False)
    columns = [list(map(Cell, times.index))]
    for _, values in times.items():
        cells = contest(values.mask(times.index.isin(away)), text="{:,.2f}".format, absent=BLANK)
        pairs = zip(values.items(), cells, strict=True)
        columns.append([Cell(f"{x:,.2f}†", x) if m in away else cell for (m, x), cell in pairs])
    caption = (
        f"Seconds for one fold in one scenario, summed over "
        f"{counted(len(standings.datasets), 'dataset')}. Each method is charged in full for the "
        "estimates that it shares with others."
    )
    headings = ["Method", "Fit", "Predict", "Total"]
    if away:
        caption += " † Timed on a different machine, so not comparable with the others."
        headings.append("Machine")
        columns.append([Cell(_machines(standings.results, method)) for method in times.index])
    if times["total"].isna().any():
        caption += " Predictions made elsewhere have no time."
    body = list(zip(*columns, strict=True))
    return ReportTable("time", "Time per method", caption, ungrouped(*headings), body)


def _machines(results: PlainResults, method: str) -> str:
    return listing(
        ", ".join(f"{value} cores" if key == "cores" else str(value) for key, value in each.items())
        for each in results.machines(method)
    )
