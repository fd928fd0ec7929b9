"""Starting the server, which needs a client token to listen anywhere but on loopback."""

import ipaddress
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from pliant.adapters.bot import Bot
from pliant.adapters.http.tokens import CLIENT_VARIABLE, Tokens
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import Settings
from pliant.models.errors import InputError


@contextmanager
def serving(
    address: str, settings: Settings, host: str | None, port: int | None
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Bind the port, and yield the console's link and a function that serves until a signal."""
    from pliant.adapters.http.app import run_server  # FastAPI is slow to import

    tokens, host, port = _access(settings, host, port)
    # A browser does not send the part after #, so the token reaches no proxy's log.
    link = _url(host, port, "/console/")
    link += f"#token={tokens.operator}" if tokens.is_generated else ""
    with (
        closing(open_log(address, settings)) as log,
        closing(open_log(address, settings)) as log_for_bots,
        closing(open_log(address, settings)) as followed,
        Bot(address, config=settings) as bot,
        _listen(host, port) as listener,
    ):
        yield link, lambda: run_server(bot, (log, log_for_bots, followed), tokens, listener)


@contextmanager
def serving_mcp(
    address: str, settings: Settings, host: str | None, port: int | None
) -> Iterator[tuple[str, Callable[[], None]]]:
    """As `serving`, with only the MCP route."""
    from pliant.adapters.http.app import make_mcp_app, make_server

    tokens, host, port = _access(settings, host, port)
    with Bot(address, config=settings) as bot, _listen(host, port) as listener:
        server = make_server(make_mcp_app(bot, tokens), settings.server)
        yield _url(host, port, "/mcp"), lambda: server.run([listener])


def _access(settings: Settings, host: str | None, port: int | None) -> tuple[Tokens, str, int]:
    tokens = Tokens.from_environment(settings.roles)
    host, port = host or settings.server.host, port or settings.server.port
    if not tokens.are_required and not _is_loopback(host):
        raise InputError(f"{host} is not loopback: set a bearer token in {CLIENT_VARIABLE} first")
    return tokens, host, port


def _url(host: str, port: int, path: str) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{path}"


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    # asyncio sets this only on sockets that it made. Without it, each response waits 40 ms between
    # its head and its body for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
