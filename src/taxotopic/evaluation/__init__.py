"""Measures of tags, rankings and trends against a gold standard, and the readers of their inputs."""
