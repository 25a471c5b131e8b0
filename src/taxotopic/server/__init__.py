"""`serve`: the HTTP service and its page. Only routes and their checks; `checking` does the work."""
