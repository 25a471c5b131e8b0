"""What scorers see of a document: its words, the topics' names that it has, and its vector."""
