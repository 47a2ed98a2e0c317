"""Writes the reference numbers: python3 scipy-reference.py > scipy-reference.json"""
import json
import numpy as np
import scipy
from scipy import stats

rng = np.random.default_rng(7)
EXHAUSTIVE = stats.PermutationMethod(n_resamples=np.inf)


def interval(estimates, p_of_shift):
    """Inverts the test: the first and last gaps between estimates where it does not reject."""
    estimates = np.sort(estimates)
    if p_of_shift(estimates[0] - 1) >= 0.05:
        return None
    k = next(i for i in range(len(estimates)) if p_of_shift(estimates[i : i + 2].mean()) >= 0.05)
    return [estimates[k], estimates[-1 - k]]


def paired(name, d, method, tied=False):
    test = lambda shift: stats.wilcoxon(d - shift, zero_method="pratt", correction=True, method=method).pvalue
    walsh = (np.add.outer(d, d) / 2)[np.triu_indices(len(d))]
    case = dict(name=name, differences=d.tolist(), p=test(0), shift=np.median(walsh))
    return case if tied else dict(case, interval=interval(walsh, test))


def unpaired(name, x, y, method, tied=False):
    test = lambda shift: stats.mannwhitneyu(y - shift, x, method=method).pvalue
    gaps = np.subtract.outer(y, x).ravel()
    case = dict(name=name, baseline=x.tolist(), candidate=y.tolist(), p=test(0), shift=np.median(gaps))
    return case if tied else dict(case, interval=interval(gaps, test))


real = lambda n, centre: np.round(rng.normal(centre, 1, n), 6)
whole = lambda n, low, high: rng.integers(low, high, n).astype(float)
print(json.dumps(dict(
    scipy=scipy.__version__,
    paired=[paired(f"{n} pairs", real(n, 0.4), "exact") for n in (5, 6, 8, 10, 25, 50)]
    + [paired("51 pairs", real(51, 0.3), "asymptotic"),
       paired("ties", np.array([1.0, 1, 2, -2, 3, 3, 3, -1, 4, 2]), EXHAUSTIVE, True),
       paired("ties and zeros", np.array([0.0, 0, 1, 1, -1, 2, 2, 3, 0, 5, 2, -2]), EXHAUSTIVE, True),
       paired("200 pairs with ties and zeros", whole(200, -3, 5), "asymptotic", True)],
    unpaired=[unpaired(f"{n} against {m}", real(n, 0), real(m, 0.6), "exact")
              for n, m in ((3, 3), (4, 4), (5, 12), (10, 10), (50, 50), (3, 80))]
    + [unpaired("55 against 60", real(55, 0), real(60, 0.4), "asymptotic"),
       unpaired("ties, 2 against 3", np.array([1.0, 2]), np.array([2.0, 2, 2]), EXHAUSTIVE, True),
       unpaired("ties, 9 against 5", whole(9, 0, 4), whole(5, 1, 6), EXHAUSTIVE, True),
       unpaired("ties, 6 against 10", whole(6, 0, 3), whole(10, 0, 5), EXHAUSTIVE, True),
       unpaired("ties, 70 against 120", whole(70, 0, 6), whole(120, 0, 7), "asymptotic", True)],
)))
