"""Times `atomscope train --method lasso` to the held-out objective that `spams.trainDL` reaches.

    python benches/training.py [--shapes 8x256,16x512] [--threads 1,2]

SPAMS takes 200 batches of 512. Both dictionaries are scored by SPAMS's lasso on the same other patches.
"""

import argparse
from collections.abc import Callable

import numpy as np
import spams
from threadpoolctl import threadpool_limits

from common import SCRATCH, Matrix, atomscope, patches, print_header, print_row, saved, timed


def objective(atoms: Matrix, signals: Matrix, penalty: float) -> float:
    codes = spams.lasso(signals.T, D=np.asfortranarray(atoms.T), lambda1=penalty).T
    return float((np.square(signals - codes @ atoms).sum(dtype=float) / 2 + penalty * abs(codes).sum()) / len(signals))


def fewest_steps(is_enough: Callable[[int], bool]) -> int:
    """The first count that is enough, among counts a tenth apart."""
    steps = 20
    while not is_enough(steps) and steps < 20_000:
        steps += steps // 10
    return steps


def measure(side: int, count: int, thread_counts: list[int]) -> None:
    signals, held_out, penalty = patches(side, 102_400, seed=3), patches(side, 5000, seed=4), 1.2 / side
    model = SCRATCH / "trained.npz"
    recipe = [saved("training.npy", signals), "--out", model, "--hold-out", 0]
    recipe += ["--method", "lasso", "--lambda", penalty, "--atoms", count]

    def peer(threads: int) -> tuple[float, Matrix]:
        with threadpool_limits(threads):
            options = {"K": count, "lambda1": penalty, "batchsize": 512, "iter": 200, "verbose": False}
            return timed(lambda: spams.trainDL(signals.T, numThreads=threads, **options).T)

    def reached(steps: int) -> float:
        atomscope("train", *recipe, "--steps", steps)
        return objective(np.load(model)["dictionary"], held_out, penalty)

    peer_runs = [peer(threads) for threads in thread_counts]
    target = objective(peer_runs[0][1], held_out, penalty)
    steps = fewest_steps(lambda steps: reached(steps) <= target)
    ours = reached(steps)
    for threads, (theirs, _) in zip(thread_counts, peer_runs, strict=True):
        seconds = min(atomscope("train", *recipe, "--steps", steps, "--threads", threads)["seconds"] for _ in range(3))
        cells = [
            f"{target:.5f}",
            f"{theirs:.2f}",
            f"{ours:.5f}",
            steps,
            f"{seconds:.3f}",
            f"**{theirs / seconds:.1f}**",
        ]
        print_row(f"{side**2}×{count}", threads, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shapes", default="8x256,16x512", help="patch side x atoms")
    parser.add_argument("--threads", default="1,2")
    options = parser.parse_args()
    print_header(
        "d×p", "threads", "SPAMS's objective", "its seconds", "our objective", "steps", "our seconds", "× SPAMS"
    )
    for side, count in (map(int, shape.split("x")) for shape in options.shapes.split(",")):
        measure(side, count, [int(threads) for threads in options.threads.split(",")])


if __name__ == "__main__":
    main()
