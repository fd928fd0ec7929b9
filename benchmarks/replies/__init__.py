"""Response selection in domains that were held out of training. Run `make bench-replies`."""
