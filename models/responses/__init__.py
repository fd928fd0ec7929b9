"""Response selection: choosing a stock reply from a library."""
