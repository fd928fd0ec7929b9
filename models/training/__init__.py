"""Training of every model. Bots import none of this, so they need no PyTorch."""
