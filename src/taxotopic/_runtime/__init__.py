"""How work is run and kept: threads and clusters, compiled kernels, and folders on disk."""
