"""Learning a tagger: the sample, its preparation, self-training, and each topic's relevance."""
