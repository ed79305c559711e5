"""omikuji and napkinXC, run by long_tails.py in their own environment.

python peer_extreme.py FOLDER PEER reads X, Y, X_test and Y_test, and writes out.npz.
"""

import sys
import time
from pathlib import Path

import numpy as np
from scipy import sparse

TOP = 100


def bonsai(folder, X, Y):
    import omikuji

    with (path := folder / "train.txt").open("w") as file:
        print(*X.shape, Y.shape[1], file=file)
        for x, y in zip(X, Y, strict=True):
            pairs = (f"{at}:{value:.6g}" for at, value in zip(x.indices, x.data, strict=True))
            print(",".join(map(str, y.indices)), *pairs, file=file)
    settings = omikuji.Model.default_hyper_param()  # three trees; the rest is Annif's Bonsai
    settings.cluster_balanced, settings.cluster_k, settings.max_depth = False, 100, 3
    start = time.process_time()
    model = omikuji.Model.train_on_data(str(path), settings, n_threads=1)
    seconds = time.process_time() - start

    def rank(rows):
        pairs = (zip(x.indices.tolist(), x.data.tolist(), strict=True) for x in rows)
        return [model.predict(each, top_k=TOP) for each in pairs]

    return rank, seconds


def plt(folder, X, Y):
    from napkinxc.models import PLT

    model = PLT(str(folder / "plt"), ensemble=3, threads=1, seed=0)
    start = time.process_time()
    model.fit(X, Y)
    return lambda rows: model.predict_proba(rows, top_k=TOP), time.process_time() - start


def criteria(Y, truth, ranked):
    """napkinXC's own, which ours are checked against."""
    from napkinxc import metrics

    true, top = [y.indices.tolist() for y in truth], [[at for at, _ in row] for row in ranked]
    found = [
        f(true, top, k=5) for f in (metrics.precision_at_k, metrics.recall_at_k, metrics.ndcg_at_k)
    ]
    found.append(metrics.psprecision_at_k(true, top, metrics.Jain_et_al_inverse_propensity(Y), k=5))
    return np.array(found)[:, ::2]


def main(folder, peer):
    X, Y, X_test, Y_test = (
        sparse.csr_matrix(
            sparse.load_npz(folder / f"{name}.npz"), dtype=np.float32
        ).sorted_indices()
        for name in ("X", "Y", "X_test", "Y_test")
    )
    usable = (X.getnnz(axis=1) > 0) & (Y.getnnz(axis=1) > 0)  # omikuji refuses the others
    rank, seconds = {"omikuji": bonsai, "napkinXC": plt}[peer](folder, X[usable], Y[usable])
    start = time.process_time()
    ranked = rank(X_test)
    predicting = time.process_time() - start
    cells = [(row, at, score) for row, pairs in enumerate(ranked) for at, score in pairs]
    np.savez(
        folder / "out.npz",
        cells=cells,
        seconds=[seconds, predicting],
        criteria=criteria(
            Y, Y_test, [sorted(row, key=lambda pair: (-pair[1], pair[0])) for row in ranked]
        ),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
