"""One reader for each format of taxonomy. `reading` picks among them."""
