"""Predicts on exported folds with Python's standard library alone: python predict.py IN OUT

Each label's probability is its share among the 15 nearest training rows.
"""

import csv
import heapq
import math
import sys
from pathlib import Path


def read(path):
    """The header, and each row's numbers by its row number."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *lines = csv.reader(file)
    return header, {row: [float(cell or 0) for cell in cells] for row, *cells in lines}


exported, output = map(Path, sys.argv[1:])
output.mkdir(exist_ok=True)
for dataset in exported.iterdir():
    _, features = read(dataset / "features.csv")
    header, labels = read(dataset / "labels.csv")
    _, folds = read(dataset / "folds.csv")
    with (output / f"{dataset.name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["row", "fold", *header[1:]])
        for row, fold in folds.items():
            train = (other for other in folds if folds[other] != fold)
            distances = ((math.dist(features[row], features[other]), other) for other in train)
            nearest = [labels[other] for _, other in heapq.nsmallest(15, distances)]
            shares = (sum(column) / len(nearest) for column in zip(*nearest, strict=True))
            writer.writerow([row, int(fold[0]), *shares])
