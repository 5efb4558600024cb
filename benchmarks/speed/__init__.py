"""Speed and memory, each beside its baseline in the same run."""

# For its settings of NumPy's threads and the collector, under which the daemon's jobs run.
import wordtide_service.cli  # noqa: F401
