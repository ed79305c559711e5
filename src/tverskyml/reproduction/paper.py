"""What the paper ran, and whether a run bears on it."""

from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import Scenario

PAPER_SCENARIOS = (Scenario(1, 1), Scenario(10, 10), Scenario(10, 1), Scenario(1, 10))
PAPER_METHODS = ("proposed", "dembczynski", "jansche", "pillai", "ssvm", "br")

# Each of these has the same colour and marker in every figure of every study.
KNOWN_METHODS = (
    *PAPER_METHODS,
    *("exact", "forest_threshold", "logistic_threshold", "forest_powerset", "chain", "rakel"),
)


def bears_on_paper(results: PlainResults) -> bool:
    """Whether it has the six methods, on some dataset that is not the user's own."""
    public = any(not facts.get("own") for facts in results.datasets.values())
    return public and set(PAPER_METHODS) <= results.methods.keys()
