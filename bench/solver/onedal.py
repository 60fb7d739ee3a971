"""Time one oneDAL fit and prediction.

Usage: onedal.py FILE C GAMMA. Prints the two times in seconds, and the dual
objective, as JSON.
"""

import json
import sys
import time

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearnex.svm import SVC


def main(path: str, cost: float, gamma: float) -> None:
    sparse, y = load_svmlight_file(path)
    x = np.ascontiguousarray(sparse.toarray(), dtype=np.float32)
    model = SVC(C=cost, gamma=gamma, tol=1e-3, cache_size=1024)
    # A small fit first, so that loading the library is not timed.
    sample = np.concatenate([np.flatnonzero(y > 0)[:50], np.flatnonzero(y <= 0)[:50]])
    model.fit(x[sample], y[sample]).predict(x[sample])

    start = time.perf_counter()
    model.fit(x, y)
    fitted = time.perf_counter()
    model.predict(x)
    predicted = time.perf_counter()
    if not hasattr(model, "_onedal_estimator"):
        sys.exit("scikit-learn-intelex fell back on LIBSVM")

    coef = model.dual_coef_[0].astype(np.float64)
    margins = model.decision_function(model.support_vectors_) - model.intercept_[0]
    objective = float(coef @ margins / 2 - np.abs(coef).sum())
    print(json.dumps({"fit": fitted - start, "predict": predicted - fitted, "objective": objective}))


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), float(sys.argv[3]))
