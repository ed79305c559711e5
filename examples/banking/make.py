"""Writes the tutorial's tables into the current folder. It downloads half a megabyte.

The requests and their intents are the banking part of NLU++ (CC BY 4.0), by I. Casanueva,
I. Vulić, G. Spithourakis and P. Budzianowski, Findings of NAACL 2022.
"""

import numpy as np
import pandas as pd

from tverskyml.datasets import load_dataset

data = load_dataset("nlupp_banking")
table = pd.DataFrame(
    {
        "id": [f"R{row}" for row in range(data.n_rows)],
        "text": [data.categories[0][int(code)] for code in data.X[:, 0]],
        "intents": [";".join(np.array(data.label_names)[row == 1]) for row in data.Y],
    }
)
table = table.iloc[np.random.default_rng(0).permutation(len(table))]
table[:1200].to_csv("train.csv", index=False)
table[1200:1700].to_csv("calibration.csv", index=False)
table[1700:].to_csv("test.csv", index=False)

new = ["I have lost my card, please block it", "What is the fee for a transfer abroad?", "Hm, odd"]
pd.DataFrame({"id": ["N1", "N2", "N3"], "text": new}).to_csv("new.csv", index=False)
