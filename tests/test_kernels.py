"""The compiled operations agree with Thinc's, which a GPU uses."""

import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import NumpyOps

from spacy_headfinal import arrays
from spacy_headfinal.arrays import offsets
from spacy_headfinal.models import kernels, products
from spacy_headfinal.models.products import affine, aligned, convolution
from spacy_headfinal.trees.arcs import place_scores
from spacy_headfinal.trees.search import RULED_OUT


class Foreign(np.ndarray):
    """Takes the branch for other backends."""


@given(st.lists(st.integers(1, 5), min_size=1, max_size=5), st.integers(1, 20))
def test_both_branches_agree(lengths, width):
    ops, random = NumpyOps(), np.random.default_rng(0)
    lengths = np.array(lengths, np.int32)
    X = random.normal(size=(lengths.sum(), width)).astype(np.float32)
    rows = random.integers(len(X), size=(len(X), 3), dtype=np.int32)
    first, second, _ = np.ascontiguousarray(rows.T)

    def results(kind):
        added, paired, scaled, given = (X.copy().view(kind) for _ in range(4))
        kernels.add_to_rows(ops, added, rows, X)
        kernels.add_pairs(paired, np.hstack((X, -X)), np.hstack((2 * X, X)), first, second)
        return (
            added,
            paired,
            kernels.normalise(scaled) / 1000,
            scaled,
            kernels.sum_rows(ops, given, rows),
            kernels.sum_rows(ops, given, rows, given.copy()),
            kernels.from_bytes((40 * given).clip(-127, 127).astype(np.int8)),
            kernels.summarise(ops, given, rows[: len(lengths)], offsets(lengths)),
            kernels.with_relatives(ops, given, first, 0.5),
        )

    for ours, theirs in zip(results(np.ndarray), results(Foreign)):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


@given(st.integers(0, 14), st.integers(1, 70), st.integers(1, 140), st.booleans())
def test_a_product_of_any_shape_is_numpy_s(rows, depth, width, relu):
    random = np.random.default_rng(0)
    X, W, bias = (
        random.normal(size=shape).astype(np.float32)
        for shape in ((rows, depth), (depth, width), width)
    )
    wanted = (X @ W + bias).clip(0 if relu else None, np.inf)
    for kind in (np.ndarray, Foreign):
        np.testing.assert_allclose(affine(X.view(kind), W, bias, relu=relu), wanted, atol=1e-4)


@given(st.lists(st.integers(1, 15), min_size=1, max_size=12), st.integers(1, 140))
def test_a_convolution_is_thinc_s_and_stops_at_the_bounds(lengths, width):
    random = np.random.default_rng(0)
    X, W, bias = (
        random.normal(size=shape).astype(np.float32)
        for shape in ((sum(lengths), width), (3 * width, width), width)
    )
    windows = NumpyOps().seq2col(X, 1, lengths=np.array(lengths, np.int32))
    found = convolution(X, W, bias, offsets(lengths))
    if width < products._COLUMNS:
        assert found is None
    else:
        np.testing.assert_allclose(found, X + (windows @ W + bias).clip(0), atol=2e-4)


@given(st.integers(1, 9), st.integers(1, 70))
def test_an_aligned_copy_starts_on_a_cache_line_and_can_be_trained(rows, width):
    weights = np.random.default_rng(0).random((width, rows), np.float32).T
    copy = aligned(weights)
    assert copy.ctypes.data % 64 == 0 and copy.flags.c_contiguous and copy.flags.writeable
    np.testing.assert_array_equal(copy, weights, strict=True)


def test_weights_that_do_not_fit_are_refused():
    X = np.ones((2, 3), np.float32)
    with pytest.raises(ValueError):
        affine(X, X, X[0], relu=False)
    square = np.ones((64, 64), np.float32)
    assert convolution(square, square, square[0], offsets([64])) is None
    with pytest.raises(IndexError):
        kernels.sum_rows(NumpyOps(), X, np.array([[0]], np.int32), np.ones((1, 2), np.float32))
    with pytest.raises(IndexError):
        kernels.sum_rows(NumpyOps(), X, np.array([[2]], np.int32))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_candidates_take_exactly_one_score_each(count):
    candidates, inside = np.array([1, 0, 1, 0], bool), np.array([1, 1, 1, 0], bool)
    scores, found = np.empty(4), np.arange(1, count + 1, dtype=np.float32)
    assert place_scores(scores, found, candidates, inside) == (count == 2)
    assert scores.tolist() == [1, RULED_OUT, 2 if count > 1 else RULED_OUT, 2 * RULED_OUT]


def test_an_upgrade_does_not_run_the_older_machine_code(tmp_path, monkeypatch):
    path = tmp_path / "unchanged.py"
    path.write_text("def read():\n    return CONSTANT_FROM_ANOTHER_FILE\n")

    def run(version, constant):
        monkeypatch.setattr(arrays, "__version__", version)
        module = ModuleType("unchanged")
        module.CONSTANT_FROM_ANOTHER_FILE = constant
        monkeypatch.setitem(sys.modules, "unchanged", module)
        SourceFileLoader("unchanged", str(path)).exec_module(module)
        return arrays.in_place(module.read)()

    assert [run("1.0", 1), run("1.0", 2), run("1.1", 2)] == [1, 1, 2]
