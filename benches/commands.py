"""Times every command on a usual input and on one ten times as large: python benches/commands.py [PHOTOGRAPH].

The inputs are cut from the photograph, mirrored as often as it takes. `job` is the library's part, without reading,
writing and scoring.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from common import ROOT, SCRATCH, atomscope, print_header, print_row

SIDES = [512, 1620]
LINES = [
    "info {table}.csv",
    "train {image} --out {model} --export {out}",
    "train {table}.npy --out {out}.npz",
    "encode {table}.npy --dict {model} --out {out}.npz",
    "encode {image} --dict {model} --method omp --out {out}.npz",
    "compare {image} --dict {model} --out {out}",
    "denoise {noisy} --out {out}.png",
    "inpaint {image} --mask {mask} --out {out}.png",
    "sweep {image} --vary k=2,4,8 --out {out}-sweep",
    "find lambda {image} --k 5",
    "classify {table}.npz",
]


def inputs(photograph: Path, side: int) -> dict[str, Path]:
    """An image, its noisy copy, a mask, and a table of its patches that are labelled by their brightness."""
    folder, random = SCRATCH / f"commands-{side}", np.random.default_rng(side)
    folder.mkdir(parents=True, exist_ok=True)
    pixels = np.pad(np.asarray(Image.open(photograph).convert("L")), (0, side), "symmetric")[:side, :side]
    noisy = np.clip(pixels + random.normal(0, 20, pixels.shape), 0, 255)
    images = {"image": pixels, "noisy": noisy, "mask": 255 * (random.random(pixels.shape) < 0.2)}
    for name, values in images.items():
        Image.fromarray(values.astype(np.uint8)).save(folder / f"{name}.png")
    table = np.lib.stride_tricks.sliding_window_view(noisy, (8, 8))[::4, ::4].reshape(-1, 64).astype(np.float32)
    np.save(folder / "table.npy", table)
    np.savez(folder / "table.npz", X=table, y=table.mean(axis=1) // 32)
    np.savetxt(folder / "table.csv", table, "%.4f", ",")
    for finished in folder.glob("out-sweep/runs/*"):
        finished.unlink()
    named = {name: folder / f"{name}.png" for name in images}
    return {**named, "table": folder / "table", "model": folder / "model.npz", "out": folder / "out"}


def cells(line: str, files: dict[str, Path]) -> list[str]:
    report = atomscope(*(word.format(**files) for word in line.split()))
    job = sum(part.get("seconds", 0) for part in report.get("results", [report]))
    return [f"{report['wall']:.2f}", f"{job:.2f}" if job else ""]


def main() -> None:
    photograph = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "assets" / "images" / "coffee.png"
    sizes = [inputs(photograph, side) for side in SIDES]
    print_header("command", *(f"{name}, {side}²" for side in SIDES for name in ["seconds", "job"]))
    for line in LINES:
        print_row(line.split(" --out")[0], *(cell for files in sizes for cell in cells(line, files)))


if __name__ == "__main__":
    main()
