"""Errors whose message is written for the user. Any other exception is a bug."""


class PliantError(Exception):
    """The base class of the errors that a user can put right. `InputError` has an example."""


class InputError(PliantError, ValueError):
    """An event, file, setting or argument that cannot be used. The message names the fault.

    >>> import tempfile
    >>> from pliant import Bot, InputError, PliantError, Settings
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with Bot(folder, config=Settings(encoder="ngram")) as bot:
    ...         try:
    ...             bot.start().say("?" * 3000)
    ...         except PliantError as error:
    ...             print(isinstance(error, InputError), error)
    True the text has 3000 characters; the limit is 2000
    """


class ConflictError(InputError):
    """A decision was made on a state that has changed since."""


class FormatError(PliantError):
    """Stored data that is damaged, or was written by a newer release."""


def require_format(what: str, found: int, supported: int) -> None:
    if found > supported:
        raise FormatError(
            f"{what} has format {found}, but this release reads up to {supported}: upgrade Pliant"
        )
