"""Topic models: plain LDA, and the hierarchical mixture."""
