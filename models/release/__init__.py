"""The checks that a new version must pass before and after it goes live."""
