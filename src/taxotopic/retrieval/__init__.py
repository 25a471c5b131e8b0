"""Finding documents: BM25 over a corpus, feedback from the first hits, and reranking by an encoder."""
