"""Published methods, kept as they were published, for comparison."""
