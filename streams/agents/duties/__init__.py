"""The steward's duties. Each changes its ledger, and yields what is to be published."""
