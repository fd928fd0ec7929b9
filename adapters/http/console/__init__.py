"""The operators' web console: a page in `static/`, and the routes that it calls."""
