"""Scores `atomscope denoise` beside K-SVD on SPAMS, and `atomscope inpaint` beside scikit-image.

    python benches/restoring.py IMAGE...

Images are made grey. Noisy ones are passed as float TIFF, so that the noise is not clipped.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import spams
import tifffile
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import inpaint_biharmonic

from common import SCRATCH, Matrix, atomscope, print_header, print_row, timed

KSVD = ["--method", "ormp", "--patch", 8, "--update", "ksvd", "--steps", 10]


def psnr(clean: Matrix, result: Matrix) -> float:
    return float(peak_signal_noise_ratio(clean, result.clip(0, 1), data_range=1))


def ksvd_on_spams(noisy: Matrix, sigma: float) -> Matrix:
    """Elad and Aharon's recipe: 256 atoms of 8×8 from the DCT, ten passes on 40,000 patches, stride 1."""
    windows = np.lib.stride_tricks.sliding_window_view(noisy, (8, 8))
    means = windows.mean(axis=(2, 3)).reshape(-1, 1)
    signals = windows.reshape(-1, 64) - means
    waves = np.cos(np.outer(np.arange(16), np.arange(8)) * np.pi / 16)
    waves[1:] -= waves[1:].mean(axis=1, keepdims=True)
    atoms = np.kron(waves, waves).astype(np.float32)
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    code = partial(spams.omp, L=64, eps=64 * (1.15 * sigma) ** 2, lambda1=0.0)
    training = signals[np.random.default_rng(0).permutation(len(signals))[:40_000]]
    for _ in range(10):
        uses = code(training.T, atoms.T).tocsr()
        residuals = training - uses.T @ atoms
        for index, (first, end) in enumerate(zip(uses.indptr, uses.indptr[1:], strict=False)):
            if end > first:
                rows, values = uses.indices[first:end], uses.data[first:end]
                errors = residuals[rows] + np.outer(values, atoms[index])
                atoms[index] = values @ errors / np.linalg.norm(values @ errors)
                residuals[rows] = errors - np.outer(errors @ atoms[index], atoms[index])
    rebuilt = (code(signals.T, atoms.T).T @ atoms + means).reshape(windows.shape)
    weights = np.full(noisy.shape, 30 / (255 * sigma), np.float32)
    sums = weights * noisy
    for row, column in np.ndindex(8, 8):
        place = np.s_[row : row + rebuilt.shape[0], column : column + rebuilt.shape[1]]
        sums[place] += rebuilt[:, :, row, column]
        weights[place] += 1
    return np.asarray(sums / weights, np.float32)


def restore(command: str, image: Matrix, *flags: object) -> tuple[float, Matrix]:
    tifffile.imwrite(SCRATCH / "in.tif", np.dstack([image] * 3), photometric="rgb")
    report = atomscope(command, SCRATCH / "in.tif", "--out", SCRATCH / "out.tif", *flags)
    return report["wall"], tifffile.imread(SCRATCH / "out.tif")[..., 0]


def quickest(run: Callable[[], tuple[float, Matrix]]) -> tuple[float, Matrix]:
    return min((run() for _ in range(3)), key=lambda result: result[0])


def row(name: str, cleans: list[Matrix], *contestants: list[tuple[float, Matrix]]) -> None:
    cells = []
    for runs in contestants:
        scores = [psnr(clean, result) for clean, (_, result) in zip(cleans, runs, strict=True)]
        cells.append(f"{np.mean(scores):.2f} dB, {np.mean([seconds for seconds, _ in runs]):.2f} s")
    print_row(name, *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("images", nargs="+", type=Path)
    images = [Image.open(path).convert("L") for path in parser.parse_args().images]
    cleans: list[Matrix] = [np.asarray(np.asarray(image) / 255, np.float32) for image in images]
    random = np.random.default_rng(0)
    SCRATCH.mkdir(parents=True, exist_ok=True)

    print_header("σ", "K-SVD on SPAMS", "with the ksvd update", "default", "default, σ estimated")
    for level in (15, 25, 50):
        sigma = level / 255
        noisy = [(clean + random.normal(0, sigma, clean.shape)).astype(np.float32) for clean in cleans]
        flag_sets: list[list[object]] = [
            ["--sigma", sigma, "--max-error", 1.15 * 8 * sigma, *KSVD],
            ["--sigma", sigma],
            [],
        ]
        ours = [[quickest(partial(restore, "denoise", image, *flags)) for image in noisy] for flags in flag_sets]
        peer = [quickest(partial(timed, partial(ksvd_on_spams, image, sigma))) for image in noisy]
        row(str(level), cleans, peer, *ours)

    print_header("missing", "biharmonic", "inpaint")
    theirs, inpainted = [], []
    for clean in cleans:
        missing = random.random(clean.shape) < 0.5
        Image.fromarray(missing).save(SCRATCH / "mask.png")
        theirs.append(timed(partial(inpaint_biharmonic, clean * ~missing, missing)))
        inpainted.append(restore("inpaint", clean * ~missing, "--mask", SCRATCH / "mask.png"))
    row("half", cleans, theirs, inpainted)


if __name__ == "__main__":
    main()
