"""Finding the counterparts of one taxonomy's topics in another."""
