"""Fit TverskyClassifier on pickled problems, with whichever version of tverskyml is on the path.

python experiments/contestant.py FILE    replaces the problems in FILE by the results
"""

import pickle
import sys
import time
from pathlib import Path

import numpy as np

from tverskyml import TverskyClassifier
from tverskyml.estimators.sharing import shared_estimates

if __name__ == "__main__":
    problems, settings = pickle.loads(Path(sys.argv[1]).read_bytes())
    X = np.random.default_rng(0).random((300, 3))
    TverskyClassifier(random_state=0).fit(X, X > 0.5).predict(X)
    results = {"first_call": time.process_time()}
    for name, (X, Y, X_test) in problems.items():
        start = time.process_time()
        model = TverskyClassifier(random_state=0).fit(X, Y)
        with shared_estimates():
            predictions = [model.set_params(**settings[0]).predict(X_test)]
            seconds = time.process_time() - start
            predictions += [model.set_params(**other).predict(X_test) for other in settings[1:]]
        results[name] = predictions, seconds
        print(f"{name}: {seconds:.1f} s", flush=True)
    Path(sys.argv[1]).write_bytes(pickle.dumps(results))
