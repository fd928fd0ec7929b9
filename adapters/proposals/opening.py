"""Opening a workshop, without which nothing of proposing is imported."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pliant.adapters.settings import Settings
from pliant.adapters.wiring import Address, folder_beside
from pliant.models.errors import InputError
from pliant.streams.log import Log
from pliant.streams.subscription import Subscription

if TYPE_CHECKING:
    from pliant.adapters.proposals.workshop import Workshop
    from pliant.models.learning.descent import Journal


def require_extra() -> None:
    if not (find_spec("scipy") and find_spec("transformers")):
        raise InputError("proposing facts needs Pliant's `proposals` extra")


@contextmanager
def workshop_on(
    address: Address,
    log: Log,
    subscription: Subscription,
    settings: Settings,
    journal: "Journal",
    retrain: bool = False,
) -> Iterator["Workshop"]:
    require_extra()
    from pliant.adapters.proposals.workshop import Workshop

    folder = Path(settings.proposals.folder or folder_beside(address, "proposals")).expanduser()
    try:
        yield Workshop(log, subscription, settings, folder, journal, retrain)
    except OSError as error:
        raise InputError(f"cannot use {folder}: {error.strerror}") from None
