"""The console: a page, and the routes behind it."""
