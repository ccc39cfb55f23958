"""How many planted atoms the default settings find, beside Mahnaz's α of 1, the lasso and scikit-learn.

    python benches/defaults.py

scikit-learn gets the λ that Atomscope chooses, since its default of 1 zeroes nearly every code of this data.
"""

import numpy as np
from sklearn.decomposition import MiniBatchDictionaryLearning

from common import SCRATCH, Matrix, atomscope, print_header, print_row, saved, timed

RUNS: dict[str, list[str]] = {"default": [], "`--alpha 1`": ["--alpha", "1"], "`--method smo`": ["--method", "smo"]}


def planted(count: int, length: int, atoms: int, nonzeros: int) -> tuple[Matrix, Matrix]:
    """Noisy sums of a few random atoms with positive weights, and those atoms."""
    random = np.random.default_rng(1)
    truth = random.normal(size=(atoms, length))
    truth /= np.linalg.norm(truth, axis=1, keepdims=True)
    used = np.argsort(random.random((count, atoms)), axis=1) < nonzeros
    signals = (used * random.uniform(0.5, 1.5, used.shape)) @ truth + random.normal(0, 0.03, (count, length))
    return np.asarray(signals, np.float32), np.asarray(truth, np.float32)


def found(truth: Matrix, atoms: Matrix, seconds: float) -> str:
    cosines = abs(truth @ atoms.T) / np.linalg.norm(atoms, axis=1)
    return f"{(cosines.max(axis=1) > 0.99).sum()} in {seconds:.1f} s"


def compare(count: int, length: int, atoms: int, nonzeros: int) -> None:
    signals, truth = planted(count, length, atoms, nonzeros)
    data, model, cells = saved("planted.npy", signals), SCRATCH / "planted.npz", []
    for flags in RUNS.values():
        report = atomscope("train", data, "--atoms", atoms, "--out", model, *flags)
        cells.append(found(truth, np.load(model)["dictionary"], report["wall"]))
    peer = MiniBatchDictionaryLearning(atoms, alpha=report["lambda"], random_state=0)
    seconds, _ = timed(lambda: peer.fit(signals))
    print_row(f"{atoms} atoms of {length}, {nonzeros} a signal", *cells, found(truth, peer.components_, seconds))


if __name__ == "__main__":
    print_header("Planted", *RUNS, "scikit-learn")
    compare(5_000, 24, 32, 3)
    compare(20_000, 96, 192, 5)
    compare(40_000, 256, 768, 8)
