"""Wall time that does not follow a sudden jump of the system clock."""

import os
import time
from collections.abc import Callable

DAY_SECONDS = 86_400
# Smaller differences are ordinary corrections, and are followed at once.
JUMP_SECONDS = 60
# A larger jump is accepted as a correction once it has lasted this long.
TRUST_AFTER_SECONDS = 3600
# Through this variable a supervisor hands on its time, so that a child restarted during a jump
# does not take the wrong time for the right one.
INHERITED_OFFSET = "WORDTIDE_CLOCK_OFFSET"


def _elapsed() -> float:
    """On Linux, only the boot clock goes on while the machine sleeps."""
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class SteadyClock:
    """A clock set a year ahead by mistake would otherwise empty the window at once."""

    def __init__(
        self, wall: Callable[[], float] = time.time, elapsed: Callable[[], float] = _elapsed
    ) -> None:
        self._wall = wall
        self._elapsed = elapsed
        self._offset = float(os.environ.get(INHERITED_OFFSET) or wall() - elapsed())
        self._jumped_at: float | None = None

    def __call__(self) -> float:
        return self.offset() + self._elapsed()

    def offset(self) -> float:
        """The Unix time at which the machine started, ignoring a jump not yet accepted."""
        elapsed = self._elapsed()
        offset = self._wall() - elapsed
        if self._jumped_at is None:
            self._jumped_at = elapsed
        if (
            abs(offset - self._offset) < JUMP_SECONDS
            or elapsed - self._jumped_at > TRUST_AFTER_SECONDS
        ):
            self._offset, self._jumped_at = offset, None
        return self._offset
