"""Creating the link-prediction service, whose optional dependencies are imported on first use."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pliant.adapters.log_factory import Address, folder_beside
from pliant.adapters.settings import Settings
from pliant.models.errors import InputError
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.interface import Log

if TYPE_CHECKING:
    from pliant.adapters.link_prediction.service import LinkPredictionService
    from pliant.models.training.optimizer import Checkpointer


def require_extra() -> None:
    if not (find_spec("scipy") and find_spec("transformers")):
        raise InputError("proposing facts needs Pliant's `proposals` extra")


@contextmanager
def open_link_prediction(
    address: Address,
    log: Log,
    subscription: Subscription,
    settings: Settings,
    checkpointer: "Checkpointer",
    retrain: bool = False,
) -> Iterator["LinkPredictionService"]:
    require_extra()
    from pliant.adapters.link_prediction.service import LinkPredictionService

    folder = Path(settings.proposals.folder or folder_beside(address, "proposals")).expanduser()
    try:
        yield LinkPredictionService(log, subscription, settings, folder, checkpointer, retrain)
    except OSError as error:
        raise InputError(f"cannot use {folder}: {error.strerror}") from None
