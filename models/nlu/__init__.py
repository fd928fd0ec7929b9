"""Natural-language understanding: from a question to ranked typed queries."""
