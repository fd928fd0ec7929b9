"""A bot's connection to its log, which it makes again in a process that was forked."""

import os
import threading
from concurrent.futures import Future, wait

from pliant.adapters.log_factory import Address, is_server, open_log
from pliant.adapters.model_provider import subscribe
from pliant.adapters.settings import Settings
from pliant.streams.client.presence import HeartbeatSender
from pliant.streams.client.subscription import Subscription
from pliant.streams.log.buffered_producer import BufferedProducer
from pliant.streams.log.interface import Log, LogUnreachableError
from pliant.streams.remote.protocol import TOKEN_VARIABLE

_open: set["LogFollower"] = set()
_paused: list["LogFollower"] = []
_inherited: list[Log] = []  # never closed, since the parent process still uses their sockets


class LogFollower:
    """Keeps a subscription up to date on a thread, and has a producer for the same log."""

    def __init__(
        self,
        address: Address,
        settings: Settings,
        timeout: float,
        token: str | None = None,
        sends_heartbeats: bool = True,
    ) -> None:
        self._token, self._sends_heartbeats = token, sends_heartbeats
        self.closed = threading.Event()
        self._address, self._settings, self._timeout = address, settings, timeout
        self._connecting = threading.Lock()
        self._is_inherited = False
        try:
            self._connect(None)
        except LogUnreachableError:
            self.closed.set()
            raise
        _open.add(self)

    @property
    def subscription(self) -> Subscription:
        self._reconnect_if_forked()
        return self._subscription

    @property
    def producer(self) -> BufferedProducer:
        self._reconnect_if_forked()
        return self._producer

    @property
    def may_resolve(self) -> bool:
        """Whether the log takes feedback that says what was meant. A server wants an operator."""
        return bool(getattr(self._log, "is_operator", True))

    def flush(self) -> None:
        if not self._is_inherited:
            self._producer.flush(self._timeout)

    def close(self) -> None:
        try:
            self.flush()
        finally:
            _open.discard(self)
            self.closed.set()
            if not self._is_inherited:
                self._producer.stop()
                self._thread.join(self._timeout)

    def _reconnect_if_forked(self) -> None:
        """Go on from the inherited graph and models. Events that were waiting are the parent's."""
        if self._is_inherited and not self.closed.is_set():
            with self._connecting:
                if self._is_inherited:
                    self._connect(self._subscription)
                    self._is_inherited = False

    def _connect(self, inherited: Subscription | None) -> None:
        opened: Future[tuple[Log, Subscription]] = Future()
        self._thread = threading.Thread(
            target=self._follow, args=(inherited, opened), name="pliant-follower", daemon=True
        )
        self._thread.start()
        if not wait([opened], self._timeout).done and opened.cancel():
            raise LogUnreachableError(f"the log was not read within {self._timeout:g} s")
        self._log, self._subscription = opened.result()
        self._producer = BufferedProducer(self._log)

    def _follow(
        self, subscription: Subscription | None, opened: Future[tuple[Log, Subscription]]
    ) -> None:
        """Open the log and report that in `opened`, and then follow the log until `close`."""
        log = None
        try:
            log = self._open_log()
            if subscription:
                subscription.move_to(log)
            else:
                subscription = subscribe(log, self._settings.encoder)
        except Exception as error:
            if opened.set_running_or_notify_cancel():
                opened.set_exception(error)
        else:
            if opened.set_running_or_notify_cancel():
                opened.set_result((log, subscription))
                self._follow_until_closed(log, subscription)
        finally:
            if log:
                log.close()

    def _follow_until_closed(self, log: Log, subscription: Subscription) -> None:
        heartbeats = None
        if self._sends_heartbeats:
            heartbeats = HeartbeatSender(log, "bot", lambda: subscription.bundle.version)
        subscription.follow(self.closed)
        if heartbeats:
            heartbeats.stop()

    def _open_log(self) -> Log:
        if not is_server(self._address):
            return open_log(self._address, self._settings)
        from pliant.streams.remote.log import RemoteLog  # httpx is slow to import

        return RemoteLog(os.fspath(self._address), self._token or os.environ.get(TOKEN_VARIABLE))


def _pause_all() -> None:
    """Wait for the updates under way, so that a child inherits no half-changed graph."""
    for follower in list(_open):
        follower._subscription.updating.acquire()
        _paused.append(follower)


def _resume_all(is_child: bool) -> None:
    while _paused:
        follower = _paused.pop()
        follower._subscription.updating.release()
        if is_child:
            _inherited.append(follower._log)
            follower._is_inherited, follower._connecting = True, threading.Lock()
            follower.closed = threading.Event()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_pause_all,
        after_in_parent=lambda: _resume_all(is_child=False),
        after_in_child=lambda: _resume_all(is_child=True),
    )
