"""The chart, against a list of every tree."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_headfinal.arrays import offsets
from spacy_headfinal.trees.beam import beam_heads
from spacy_headfinal.trees.search import best_heads, marginals, ranked_trees


def all_trees(size):
    for heads in product(*(range(i + 1, size) for i in range(size - 1))):
        if not any(heads[k] > head for i, head in enumerate(heads) for k in range(i + 1, head)):
            yield heads


def problem(sizes, seed):
    arc_bounds = offsets([later for size in sizes for later in reversed(range(size))])
    return np.random.default_rng(seed).normal(size=arc_bounds[-1]) * 2, arc_bounds, offsets(sizes)


def arcs_of(heads, arc_bounds, start):
    return [arc_bounds[start + i] + head - i - 1 for i, head in enumerate(heads)]


problems = st.builds(
    problem, st.lists(st.integers(1, 7), min_size=1, max_size=3), st.integers(0, 999)
)


@given(problems)
def test_best_tree(case):
    scores, arc_bounds, pieces = case
    found = best_heads(*case)
    for start, end in zip(pieces, pieces[1:]):
        best = max(
            all_trees(end - start), key=lambda h: scores[arcs_of(h, arc_bounds, start)].sum()
        )
        assert (found[start:end] - start).tolist() == [*best, end - start - 1]


@given(problems)
def test_marginals(case):
    scores, arc_bounds, pieces = case
    expected = np.zeros(len(scores))
    for start, end in zip(pieces, pieces[1:]):
        trees = [arcs_of(heads, arc_bounds, start) for heads in all_trees(end - start)]
        weights = np.exp([scores[tree].sum() for tree in trees])
        for tree, weight in zip(trees, weights):
            expected[tree] += weight / weights.sum()
    np.testing.assert_allclose(marginals(*case)[0], expected, atol=1e-9)


@given(problems)
def test_ranked_trees(case):
    scores, arc_bounds, pieces = case
    weights = {h: np.exp(scores[arcs_of(h, arc_bounds, 0)].sum()) for h in all_trees(pieces[1])}
    ranked = list(ranked_trees(scores, arc_bounds[: pieces[1]]))
    assert [tuple(heads[:-1]) for _, heads in ranked] == sorted(
        weights, key=weights.get, reverse=True
    )
    for log_probability, heads in ranked:
        assert np.isclose(
            np.exp(log_probability), weights[tuple(heads[:-1])] / sum(weights.values())
        )


@given(problems)
def test_beam_search(case):
    scores, arc_bounds, pieces = case
    exact = best_heads(*case)
    assert beam_heads(*case, 200).tolist() == exact.tolist()
    narrow = beam_heads(*case, 5)
    for start, end in zip(pieces, pieces[1:]):
        assert tuple(narrow[start : end - 1] - start) in set(all_trees(end - start))
        if end - start <= 5:  # no more than five trees are alive before the last step
            assert narrow[start:end].tolist() == exact[start:end].tolist()
