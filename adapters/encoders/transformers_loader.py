"""Loading a model through `transformers`, which only the extras install."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from transformers.utils import logging

from pliant.adapters.encoders.loading import EncoderError, cause_of


@contextmanager
def loading(model: str, device: str = "cpu") -> Iterator[None]:
    """Silence `transformers`, and turn any failure in the block into an `EncoderError`."""
    if model.startswith((".", "/")) and not Path(model).is_dir():
        raise EncoderError(f"cannot load {model}: that folder does not exist")
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # each library has errors of its own for a missing model or device
        raise EncoderError(f"cannot load {model} on {device}: {cause_of(error)}") from error
