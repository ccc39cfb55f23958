"""Checks `atomscope classify` against scikit-learn, on the same examples and the same split.

    python benches/classifying.py classifiers [--write FILE.json]
    python benches/classifying.py kernel DATASET...

`classifiers` runs each classifier on the pixels of the bundled digits; --write keeps scikit-learn's answers, which
the tests compare with. `kernel` runs the default beside an RBF SVM on the pixels, whose C and γ are chosen by
cross-validation. A DATASET is a folder of IDX files, a folder of folders of equal images, or a CSV file whose
last column is the label. At most 10,000 examples are trained on.
"""

import argparse
import csv
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from common import ROOT, SCRATCH, Matrix, atomscope, print_header, print_row, timed

Part = tuple[Matrix, NDArray[np.int64]]
MOST_TRAINED, MOST_SEARCHED = 10_000, 1500


def read_idx(path: Path) -> NDArray[np.uint8]:
    data = gzip.decompress(path.read_bytes())
    shape = np.frombuffer(data, ">u4", data[3], 4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)


def split(examples: NDArray[Any], labels: NDArray[Any]) -> list[Part]:
    parts = train_test_split(np.float32(examples), np.int64(labels), test_size=0.5, stratify=labels, random_state=0)
    return [(parts[0], parts[2]), (parts[1], parts[3])]


def read(path: Path) -> list[Part]:
    """The training part and the test part."""
    if path.is_file():
        table = np.loadtxt(path, delimiter=",")
        return split(table[:, :-1], table[:, -1])
    if files := sorted(path.glob("*images*.gz"), key=lambda file: "train" not in file.name):
        labels = [file.with_name(file.name.replace("images-idx3", "labels-idx1")) for file in files]
        return [
            (read_idx(one)[:MOST_TRAINED].astype(np.float32), read_idx(other)[:MOST_TRAINED].astype(np.int64))
            for one, other in zip(files, labels, strict=True)
        ]
    files = sorted(path.glob("*/*"))
    classes = np.unique([file.parent.name for file in files], return_inverse=True)[1]
    return split(np.stack([np.asarray(Image.open(file)) for file in files]), classes)


def ours(parts: list[Part], *flags: object) -> tuple[float, NDArray[np.int64]]:
    """The seconds and the answers."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    (x_train, y_train), (x_test, y_test) = parts
    np.savez(SCRATCH / "labelled.npz", x_train=x_train, y_train=y_train, x_test=x_test, y_test=y_test)
    report = atomscope("classify", SCRATCH / "labelled.npz", "--out", SCRATCH / "classified", *flags)
    with (SCRATCH / "classified" / "answers.csv").open() as file:
        return report["seconds"], np.array([int(row["answer"]) for row in csv.DictReader(file)])


def theirs(parts: list[Part], model: Any) -> tuple[float, NDArray[np.int64]]:
    (x_train, y_train), (x_test, _) = ((x.reshape(len(x), -1) / parts[0][0].max(), y) for x, y in parts)
    return timed(lambda: model.fit(x_train, y_train).predict(x_test))


def cells(parts: list[Part], *runs: tuple[float, NDArray[np.int64]]) -> list[str]:
    return [cell for time, answers in runs for cell in (f"{np.mean(answers != parts[1][1]):.2%}", f"{time:.2f}")]


def classifiers(write: Path | None) -> None:
    parts, kept = read(ROOT / "assets" / "digits"), {}
    peers = {
        "svm": (SVC(kernel="linear", C=0.1), ["--cost", 0.1 / 255**2]),
        "knn": (KNeighborsClassifier(1), ["--neighbours", 1]),
        "forest": (RandomForestClassifier(100, n_jobs=-1, random_state=0), ["--trees", 100]),
        "dnn": (MLPClassifier((940, 1176), batch_size=256, max_iter=12, random_state=0), ["--epochs", 12]),
    }
    print_header("classifier", "our error", "our seconds", "scikit-learn's error", "its seconds", "same answers")
    for name, (model, flags) in peers.items():
        own, peer = ours(parts, "--features", "pixels", "--classifier", name, *flags), theirs(parts, model)
        print_row(name, *cells(parts, own, peer), f"{np.mean(own[1] == peer[1]):.1%}")
        kept[name] = "".join(map(str, peer[1]))
    if write:
        write.write_text(json.dumps(kept, indent=1) + "\n")


def kernel(paths: list[Path]) -> None:
    print_header("data", "training", "test", "our error", "our seconds", "RBF SVM's error", "its seconds")
    for path in paths:
        parts = read(path)
        pixels = parts[0][0].reshape(len(parts[0][0]), -1) / parts[0][0].max()
        grid = {"C": [1, 10, 100], "gamma": np.array([0.25, 1, 4]) / pixels.var() / pixels.shape[1]}
        search = GridSearchCV(SVC(), grid, cv=3, n_jobs=-1).fit(pixels[:MOST_SEARCHED], parts[0][1][:MOST_SEARCHED])
        runs = ours(parts), theirs(parts, SVC(**search.best_params_))
        print_row(path.stem, len(parts[0][1]), len(parts[1][1]), *cells(parts, *runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["classifiers", "kernel"])
    parser.add_argument("datasets", nargs="*", type=Path)
    parser.add_argument("--write", type=Path)
    options = parser.parse_args()
    if options.what == "kernel":
        kernel(options.datasets)
    else:
        classifiers(options.write)


if __name__ == "__main__":
    main()
