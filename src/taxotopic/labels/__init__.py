"""Labels that people give to documents: reading them, finding their documents, and adding them up."""
