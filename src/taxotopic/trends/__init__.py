"""Each topic's popularity and words over time."""
