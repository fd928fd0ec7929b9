"""The dialogue policy for whole queries: building the shipped one, and measuring it."""
