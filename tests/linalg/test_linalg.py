import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.svd import singular_vectors
from taxotopic._linalg.tfidf import tfidf
from taxotopic._linalg.topk import best_in_grid, best_in_rows
from taxotopic._runtime.workers import Workers


def whole_numbers(least):
    """Few distinct values, so that there are ties, and one empty row."""
    values = np.random.default_rng(0).integers(least, 5, (30, 40)).astype(np.float32)
    values[3] = 0
    return values


def test_tfidf_is_scikit_learns_given_the_same_idf():
    counts = csr_array(whole_numbers(0))
    rival = TfidfTransformer(sublinear_tf=True).fit(counts)
    found = tfidf(Csr.of(counts), rival.idf_).matrix(40)
    np.testing.assert_allclose(found.toarray(), rival.transform(counts).toarray(), rtol=1e-5)


@pytest.mark.parametrize("most", [1, 7, 100])
def test_the_best_of_each_row_are_those_of_a_stable_sort(most):
    values = whole_numbers(-2)
    order = np.argsort(-values, axis=1, kind="stable")[:, :most]
    assert np.array_equal(best_in_grid(values, most)[0], order)
    best = best_in_rows(csr_array(values), most)
    for row, columns in enumerate(np.split(best.indices, best.indptr[1:-1])):
        assert columns.tolist() == [column for column in order[row] if values[row, column] > 0]
    assert np.array_equal(best.toarray(), values * (best.toarray() > 0))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (3, 3)])
def test_an_empty_matrix_has_no_best(shape):
    best = best_in_rows(csr_array(shape), 2)
    assert (best.shape, best.nnz) == (shape, 0)


def test_rows_are_stacked_and_taken_as_in_numpy():
    values, rows = whole_numbers(0), np.array([29, 3, 3, 0])
    stacked = Csr.stacked([Csr.of(csr_array(part)) for part in (values[:4], values[4:])])
    assert np.array_equal(stacked.taken(rows).matrix(40).toarray(), values[rows])


def test_singular_vectors_are_numpys():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(200, 3)) * [9, 5, 3] @ random.normal(size=(3, 40))
    vectors, values = singular_vectors(Csr.of(csr_array(matrix)), 40, 3, 0, Workers(1))
    _, expected_values, expected_vectors = np.linalg.svd(matrix)
    np.testing.assert_allclose(values, expected_values[:3], rtol=1e-4)
    np.testing.assert_allclose(abs(expected_vectors[:3] @ vectors), np.eye(3), atol=1e-3)
