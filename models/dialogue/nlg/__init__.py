"""Natural-language generation: the wording of answers and options."""
