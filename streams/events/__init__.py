"""The schemas of all events, their validation, and their encoding."""
