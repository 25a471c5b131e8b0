"""Sparse matrices, tf-idf, SVD and top k, each written once."""
