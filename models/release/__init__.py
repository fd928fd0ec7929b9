"""Whether a change may reach users, and whether it should stay."""
