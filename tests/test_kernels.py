"""The compiled operations agree with Thinc's, which a GPU uses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import NumpyOps

from spacy_headfinal.models import kernels
from spacy_headfinal.models.products import affine, aligned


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
            kernels.neighbours(ops, given, lengths),
            kernels.summarise(ops, given, rows[: len(lengths)], lengths),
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
    with pytest.raises(IndexError):
        kernels.sum_rows(NumpyOps(), X, np.array([[2]], np.int32))
