"""The F1 decoder of example-wise-f1-maximizer. It runs in its own environment, without tverskyml.

python peer_decoder.py FOLDER    reads FOLDER/in.npz and writes FOLDER/out.npz
"""

import sys
import time
from pathlib import Path

import numpy as np
from example_wise_f1_maximizer.meta_estimator import create_gfm_weight_matrix, gfm

folder = Path(sys.argv[1])
arrays = np.load(folder / "in.npz")
joint, empty = arrays["joint"], arrays["empty"]
start = time.process_time()
weights, labels = create_gfm_weight_matrix(joint.shape[1]), np.zeros(joint.shape[:2], int)
for row, p, p_empty in zip(labels, joint, empty, strict=True):
    row[gfm(p, p_empty, weights).astype(int)] = 1
np.savez(folder / "out.npz", labels=labels, seconds=time.process_time() - start)
