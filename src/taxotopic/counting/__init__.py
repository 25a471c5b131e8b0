"""How much of a corpus each topic has, corrected by a checked sample."""
