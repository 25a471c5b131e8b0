"""Several topics for a text: each gets its own yes or no. docs/multi.md describes the method."""
