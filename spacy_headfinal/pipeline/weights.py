"""Everything that a trained classifier needs beside its Thinc model, and how it is all stored."""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from thinc.api import Model

from .. import ja, stored
from ..models.classifier import align_weights, widen
from ..models.vectors import WordVectors
from ..trees.arcs import N_ARC_VALUES
from .labels import Labels
from .settings import BUNDLED

FORMAT_VERSION = 2
CLASSIFIER_FILE = "classifier"
VECTORS_FILE = "vectors"


@dataclass
class Inventory:
    features: list[str]  # the name of each embedding row from row 1 on
    labels: Labels
    vectors: WordVectors


def dump(model: Model, inventory: Inventory) -> dict[str, bytes]:
    """The content of each file. The vectors never change, so they have a file of their own."""
    content = {
        "features": inventory.features,
        "labels": asdict(inventory.labels),
        "model": model.to_bytes(),
    }
    return {
        CLASSIFIER_FILE: stored.pack("classifier", FORMAT_VERSION, content),
        VECTORS_FILE: inventory.vectors.to_bytes(),
    }


def restore(model: Model, files: dict[str, bytes], folder: Path = Path()) -> Inventory:
    """Load the result of `dump` into the model. `folder` is for error messages."""
    source = folder / CLASSIFIER_FILE
    content = stored.unpack(files[CLASSIFIER_FILE], "classifier", FORMAT_VERSION, source)
    vectors = WordVectors.from_bytes(files[VECTORS_FILE], folder / VECTORS_FILE)
    try:
        model.from_bytes(content["model"])
    except ValueError as error:
        raise ValueError(
            f"{source}: these weights belong to another architecture than the config describes; "
            "to train your own, set weights = null"
        ) from error
    if content["version"] == 1:
        widen(model, N_ARC_VALUES)
    align_weights(model)
    return Inventory(content["features"], Labels(**content["labels"]), vectors)


def read(model: Model, folder: Path) -> Inventory:
    files = {name: (folder / name).read_bytes() for name in (CLASSIFIER_FILE, VECTORS_FILE)}
    return restore(model, files, folder)


@cache
def read_labels(folder: Path) -> Labels:
    source = folder / CLASSIFIER_FILE
    return Labels(
        **stored.unpack(source.read_bytes(), "classifier", FORMAT_VERSION, source)["labels"]
    )


def read_vectors(name: str | None) -> WordVectors:
    if name is None:
        return WordVectors.empty()
    path = ja.WEIGHTS / VECTORS_FILE if name == BUNDLED else Path(name)
    return WordVectors.from_bytes(path.read_bytes(), path)
