"""The server's bearer tokens for clients and for operators, read only from the environment."""

import os
import secrets
from typing import NamedTuple, Self

from pliant.models.errors import InputError

CLIENT_VARIABLE = "PLIANT_TOKEN"
OPERATOR_VARIABLE = "PLIANT_OPERATOR_TOKEN"

_MIN_LENGTH = 16


class Tokens(NamedTuple):
    client: str | None
    operator: str
    is_generated: bool
    """Whether the operator's token was generated for this run, so that the server must print it."""

    @classmethod
    def from_environment(cls) -> Self:
        client, operator = map(_read, (CLIENT_VARIABLE, OPERATOR_VARIABLE))
        if client and client == operator:
            raise InputError(f"{OPERATOR_VARIABLE} must differ from {CLIENT_VARIABLE}")
        return cls(client, operator or secrets.token_urlsafe(24), operator is None)


def _read(variable: str) -> str | None:
    token = os.environ.get(variable)
    if token and len(token) < _MIN_LENGTH:
        raise InputError(f"{variable} must have at least {_MIN_LENGTH} characters")
    return token or None
