"""A whole model: fitting it, applying it, describing its topics, and storing it."""
