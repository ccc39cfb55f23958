"""What the benchmarks share: real patches, the release binary, and timing."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target" / "release" / "atomscope"
SCRATCH = ROOT / "target" / "bench"
IMAGES = ["camera.png", "astronaut.png", "coffee.png", "chelsea.png", "rocket.jpg"]

Matrix = NDArray[np.float32]
T = TypeVar("T")


def patches(side: int, count: int, seed: int) -> Matrix:
    """Centred, unit-length grey patches of the bundled photographs, one a row."""
    random = np.random.default_rng(seed)
    parts = []
    for name in IMAGES:
        image = np.asarray(Image.open(ROOT / "assets" / "images" / name).convert("L"), np.float32)
        windows = np.lib.stride_tricks.sliding_window_view(image, (side, side))
        rows, columns = (random.integers(extent, size=count // 4 + 8) for extent in windows.shape[:2])
        parts.append(windows[rows, columns].reshape(len(rows), -1))
    signals = random.permutation(np.concatenate(parts))
    signals -= signals.mean(axis=1, keepdims=True)
    signals = signals[signals.any(axis=1)][:count]
    return np.asarray(signals / np.linalg.norm(signals, axis=1, keepdims=True), np.float32)


def saved(name: str, table: Matrix) -> Path:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    np.save(SCRATCH / name, table)
    return SCRATCH / name


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def atomscope(*arguments: object) -> dict[str, Any]:
    """Runs a command and returns its JSON, with the time of the whole process as `wall`."""
    command = [str(BINARY), *map(str, arguments), "--json"]
    wall, done = timed(lambda: subprocess.run(command, capture_output=True, text=True, check=False))
    if done.returncode:
        raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
    return {**json.loads(done.stdout), "wall": wall}


def dictionary(side: int, atoms: int) -> Matrix:
    """Atoms learned from other patches than those that are timed, and kept between runs."""
    path = SCRATCH / f"dictionary-{side}-{atoms}.npz"
    if not path.exists():
        data = saved("training.npy", patches(side, 40_000, seed=1))
        recipe = ["--method", "lasso", "--lambda", 1.2 / side, "--batch", 512, "--steps", 100]
        atomscope("train", data, "--out", path, "--atoms", atoms, *recipe)
    return np.asarray(np.load(path)["dictionary"], np.float32)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))
