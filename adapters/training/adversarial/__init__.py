"""Running adversarial training from the command line, and its report."""
