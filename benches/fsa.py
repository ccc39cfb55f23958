"""Times FSA's automatic N and μ beside N = 200 with μ = 20, and compares their errors, on one thread.

    cargo build --release && pip install -r benches/requirements.txt
    python benches/fsa.py [--shapes 10x400,14x600] [--sparsities 3,8]

A shape is a patch's side and a number of atoms. Each time is the best of three runs, taken in turns.
"""

import argparse

from common import SCRATCH, atomscope, dictionary, patches, print_header, print_row, saved

SLOW_SCHEDULE = ["--iterations", "200", "--mu", "20"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", default="5x75,7x196,9x324,10x400,14x600,20x160")
    parser.add_argument("--sparsities", default="1,3,5,8,12,16,24")
    arguments = parser.parse_args()
    sparsities = arguments.sparsities.split(",")
    print_header("d×p", *(f"k = {k}" for k in sparsities))
    for shape in arguments.shapes.split(","):
        side, atoms = map(int, shape.split("x"))
        files = [
            saved("signals.npy", patches(side, 10_000, seed=2)),
            *("--dict", saved("atoms.npy", dictionary(side, atoms))),
            *("--out", SCRATCH / "codes.npz"),
        ]
        cells = []
        for k in sparsities:
            command = ["encode", *files, "--method", "fsa", "--k", k, "--threads", 1]
            runs = [(atomscope(*command), atomscope(*command, *SLOW_SCHEDULE)) for _ in range(3)]
            auto, slow = (min(run["seconds"] for run in each) for each in zip(*runs, strict=True))
            cells.append(f"{slow / auto:.1f} ({runs[0][0]['mse'] / runs[0][1]['mse']:.3f})")
        print_row(f"{side * side}×{atoms}", *cells)


if __name__ == "__main__":
    main()
