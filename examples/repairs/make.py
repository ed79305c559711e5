"""Writes the tutorial's tables into the current folder: made-up requests to a landlord."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

FAULTS = {
    "heat": ["the radiator stays cold", "the boiler will not start", "no warm air comes out"],
    "power": ["a socket sparks", "the fuse keeps tripping", "the light flickers"],
    "water": ["the tap drips", "a pipe is leaking", "the drain is blocked"],
    "locks": ["the key sticks", "the latch has come off", "the door will not shut"],
}
VAGUE = ["something is broken", "there is an odd noise", "it smells strange"]
ROOMS = ["kitchen", "hall", "bathroom", "bedroom", "cellar"]
OPENINGS = ["Hello,", "Urgent:", "Sorry, but", "Since last night", "Once again"]


def request(number: int, rng: random.Random) -> dict[str, str]:
    day = date(2024, 1, 1) + timedelta(rng.randrange(366))
    building = rng.choice(["old", "new", "listed"])
    chances = {
        "heat": 5 if day.month in (12, 1, 2) else 1,
        "power": 4 if building == "old" else 1,
        "water": 3,
        "locks": 1,
    }
    trades = sorted(set(rng.choices(list(chances), list(chances.values()), k=rng.choice([1, 2]))))
    # People leave things unsaid, so the other columns matter too.
    said = [rng.choice(VAGUE if rng.random() < 0.25 else FAULTS[trade]) for trade in trades]
    note = f"{rng.choice(OPENINGS)} in the {rng.choice(ROOMS)} {' and '.join(said)}."
    row = {"id": f"R{number}", "note": note, "building": building, "sent": day.isoformat()}
    return row | {"trades": ";".join(trades)}


rng = random.Random(0)
rows = [request(number, rng) for number in range(803)]
for name, part in {"train": rows[:600], "test": rows[600:800], "new": rows[800:]}.items():
    columns = [column for column in rows[0] if (name, column) != ("new", "trades")]
    with Path(f"{name}.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(part)
