"""Child processes that are restarted when they die, and that never outlive their parent."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from threading import Event
from typing import IO

import structlog
from msgspec.structs import replace

from wordtide.settings import SETTINGS_DESCRIPTOR, Settings, encode_settings

log = structlog.get_logger()
# Twice this, for the parts and then Redis, is inside the ten seconds that stopping may take.
GRACE_SECONDS = 4
MAX_RESTART_PAUSE_SECONDS = 5

# The child's standard input is a pipe that only its parent holds. It closes however the parent
# ends, even by kill -9, and a subshell waiting on it then stops the child's process group.
_TIED_TO_PARENT = """
exec 9<&0
(trap '' TERM; read -r _ <&9; kill 0; sleep 3; kill -9 0) >/dev/null 2>&1 &
exec "$@" </dev/null 9<&-
"""


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        inherited: IO[bytes],
        environment: dict[str, str] | None = None,
    ) -> None:
        self.name = name
        self._command = command
        self._inherited = inherited
        self._environment = os.environ | (environment or {})
        self._process: subprocess.Popen[bytes] | None = None
        self._started = self._restart_at = self._pause = 0.0

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def keep_running(self) -> None:
        now = time.monotonic()
        if self._process and not self.running:
            log.warning("process_exited", name=self.name, code=self._process.returncode)
            self.reap(now)
            brief = now - self._started < 2 * MAX_RESTART_PAUSE_SECONDS
            self._pause = min(self._pause * 2 or 0.25, MAX_RESTART_PAUSE_SECONDS) if brief else 0
            self._restart_at = now + self._pause
        if self._process is None and now >= self._restart_at:
            self._started = now
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _TIED_TO_PARENT, "wordtide-watch", *self._command],
                stdin=subprocess.PIPE,
                env=self._environment,
                pass_fds=[self._inherited.fileno()],
                start_new_session=True,
            )

    def terminate(self) -> None:
        if self._process:
            self._process.terminate()

    def reap(self, deadline: float) -> None:
        """Wait until the monotonic `deadline`, then kill whatever is left of it."""
        if process := self._process:
            self._process = None
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


def stop(children: Sequence[Child]) -> None:
    """Killing one that lingers is safe, because every write is atomic and is redone if lost."""
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.reap(deadline)


@contextmanager
def parts(settings: Settings, commands: Sequence[Sequence[str]]) -> Iterator[list[Child]]:
    """Wordtide's own commands as children, each one process with these settings."""
    # An unnamed file shows no secret in `ps`, and a restart is not changed by a later edit.
    with TemporaryFile() as file:
        file.write(encode_settings(replace(settings, workers=1)))
        file.flush()
        environment = {SETTINGS_DESCRIPTOR: str(file.fileno())}
        program = [sys.executable, "-P", "-m", "wordtide_service"]
        children = [Child(" ".join(c), [*program, *c], file, environment) for c in commands]
        try:
            yield children
        finally:
            stop(children)


def supervise(children: Sequence[Child], until: Callable[[], bool]) -> None:
    while not until():
        for child in children:
            child.keep_running()
        time.sleep(0.1)


def stop_on_signals(stopping: Event) -> Event:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    return stopping
