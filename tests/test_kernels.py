"""The compiled operations agree with Thinc's, which a GPU uses."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import NumpyOps

from spacy_headfinal.models import kernels


class Foreign(np.ndarray):
    """Takes the branch for other backends."""


@given(st.lists(st.integers(1, 5), min_size=1, max_size=5), st.integers(1, 20), st.booleans())
def test_both_branches_agree(lengths, width, relu):
    ops, random = NumpyOps(), np.random.default_rng(0)
    lengths = np.array(lengths, np.int32)
    X = random.normal(size=(lengths.sum(), width)).astype(np.float32)
    rows = random.integers(len(X), size=(len(X), 3), dtype=np.int32)

    def results(kind):
        biased, added = X.copy().view(kind), X.copy().view(kind)
        kernels.add_bias(biased, X[0], relu=relu)
        kernels.add_to_rows(ops, added, rows, X)
        return (
            biased,
            added,
            kernels.sum_rows(ops, X.view(kind), rows),
            kernels.neighbours(ops, X.view(kind), lengths),
            kernels.means(ops, X.view(kind), lengths),
        )

    for ours, theirs in zip(results(np.ndarray), results(Foreign)):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
