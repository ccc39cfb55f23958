"""Times `atomscope encode` beside SPAMS and scikit-learn on the same signals, and checks the answers.

    cargo build --release && pip install -r benches/requirements.txt
    python benches/coding.py [--shapes 8x256,16x512] [--tasks lasso:10,ormp:8] [--threads 1,2]

A task is a method and its non-zeros. Each time is the best of several runs, taken in turns.
"""

import argparse
import sys
import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
import spams
from sklearn.decomposition import sparse_encode
from threadpoolctl import threadpool_limits

from common import SCRATCH, Matrix, atomscope, dictionary, patches, print_header, print_row, saved, timed

TASKS = "lasso:10,lasso:30,smo:10,smo:30,poster:10,omp:8,ormp:3,ormp:8,ormp:32"
PURSUITS = {"omp", "ormp", "beam", "fsa"}
# scikit-learn is so much slower that it gets only this many of the signals.
FEW = 300


@dataclass
class Task:
    method: str
    nonzeros: int
    atoms: Matrix
    penalty: float = 0.0

    def flags(self) -> list[object]:
        if self.method == "poster":
            return ["--preset", "poster", "--k", self.nonzeros]
        sparsity = ["--k", self.nonzeros] if self.method in PURSUITS else ["--lambda", self.penalty]
        return ["--method", self.method, *sparsity]

    def spams(self, signals: Matrix, threads: int) -> Any:
        if self.method in PURSUITS:
            return spams.omp(signals.T, self.atoms.T, L=self.nonzeros, eps=0.0, lambda1=0.0, numThreads=threads).T
        return spams.lasso(signals.T, D=self.atoms.T, lambda1=self.penalty, numThreads=threads).T

    def sklearn(self, signals: Matrix) -> Any:
        signals, atoms = signals.astype(float), self.atoms.astype(float)
        with warnings.catch_warnings(action="ignore"):
            if self.method in PURSUITS:
                return sparse_encode(signals, atoms, algorithm="omp", n_nonzero_coefs=self.nonzeros)
            return sparse_encode(signals, atoms, algorithm="lasso_lars", alpha=self.penalty)

    def correlate(self, signals: Matrix) -> None:
        """The product Dᵀx alone, which every coder needs, by OpenBLAS."""
        out = np.empty((500, len(self.atoms)), np.float32)
        for first in range(0, len(signals), len(out)):
            part = signals[first : first + len(out)]
            np.matmul(part, self.atoms.T, out=out[: len(part)])

    def find_penalty(self, signals: Matrix) -> None:
        """Sets λ so that SPAMS's lasso has the wanted mean number of non-zeros."""
        low, high = 1e-4, 1.0
        for _ in range(11):
            self.penalty = float(np.float32(np.sqrt(low * high)))
            is_dense = self.spams(signals, 1).nnz > self.nonzeros * len(signals)
            low, high = (self.penalty, high) if is_dense else (low, self.penalty)

    def objective(self, signals: Matrix, codes: Any) -> float:
        """The mean objective in double precision; with no λ, half the squared error."""
        error = np.square(signals - codes @ self.atoms.astype(float)).sum()
        penalty = 0.0 if self.method == "poster" else self.penalty
        return float((error / 2 + penalty * abs(codes).sum()) / len(signals))

    def agrees(self, over_spams: float, over_sklearn: float) -> bool:
        if self.method == "omp":
            return abs(over_sklearn - 1) < 1e-3
        if self.method in {"ormp", "lasso", "smo", "feature-sign"}:
            return abs(over_spams - 1) < 1e-3
        # These solve another problem than the peer does, or solve it in another way.
        return True


def measure(task: Task, signals: Matrix, threads: int, repeats: int) -> bool:
    files = [saved("signals.npy", signals), "--dict", saved("atoms.npy", task.atoms), "--out", SCRATCH / "codes.npz"]
    ours, theirs = [], []
    with threadpool_limits(threads):
        for _ in range(repeats):
            ours.append(atomscope("encode", *files, *task.flags(), "--threads", threads))
            seconds, peer_codes = timed(lambda: task.spams(signals, threads))
            theirs.append(seconds)
        product = [timed(lambda: task.correlate(signals))[0] for _ in range(repeats)]
    with threadpool_limits(1):
        sklearn_seconds, sklearn_codes = timed(lambda: task.sklearn(signals[:FEW]))
    codes, seconds = scipy.sparse.load_npz(SCRATCH / "codes.npz"), min(run["seconds"] for run in ours)
    over_spams = task.objective(signals, codes) / task.objective(signals, peer_codes)
    over_sklearn = task.objective(signals[:FEW], codes[:FEW]) / task.objective(signals[:FEW], sklearn_codes)
    agrees = task.agrees(over_spams, over_sklearn)
    print_row(
        "×".join(map(str, task.atoms.shape[::-1])),
        task.method,
        f"{codes.nnz / len(signals):.1f}",
        threads,
        f"{len(signals) / seconds:,.0f}",
        f"{len(signals) / min(theirs):,.0f}",
        f"**{min(theirs) / seconds:.1f}**",
        f"{sklearn_seconds / FEW * len(signals) / seconds:.0f}" if threads == 1 else "",
        f"{over_spams:.4f}" + ("" if agrees else " DISAGREES"),
        f"{seconds / min(product):.1f}",
        f"{min(run['wall'] for run in ours) / seconds:.2f}",
    )
    return agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shapes", default="8x256,16x512", help="patch side x atoms")
    parser.add_argument("--tasks", default=TASKS)
    parser.add_argument("--threads", default="1")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1.0, help="about how long SPAMS runs each time")
    options = parser.parse_args()

    print_header(
        "d×p",
        "method",
        "non-zeros",
        "threads",
        "signals/s",
        "SPAMS",
        "× SPAMS",
        "× scikit-learn",
        "objective over SPAMS's",
        "time over Dᵀx",
        "process over coding",
    )
    agreed = []
    for side, count in (map(int, shape.split("x")) for shape in options.shapes.split(",")):
        atoms, pool = dictionary(side, count), patches(side, min(300_000, 100_000_000 // side**2), seed=2)
        for method, nonzeros in (task.split(":") for task in options.tasks.split(",")):
            task = Task(method, int(nonzeros), atoms)
            if method not in PURSUITS:
                task.find_penalty(pool[:FEW])
            pace = timed(partial(task.spams, pool[:2000], 1))[0] / 2000
            signals = pool[: max(20_000, int(options.seconds / pace))]
            agreed += [measure(task, signals, int(threads), options.repeats) for threads in options.threads.split(",")]
    sys.exit(0 if all(agreed) else "some answers disagree with the peers'")


if __name__ == "__main__":
    main()
