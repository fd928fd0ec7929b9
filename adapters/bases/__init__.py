"""The pretrained weights that ship with the package. `make base` rebuilds them."""
