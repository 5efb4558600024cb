"""What a process costs."""

import os
import subprocess
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    cpu_seconds: float
    wall_seconds: float
    megabytes: float
    """The peak, over the process and its children, with shared pages counted once."""

    def __str__(self) -> str:
        return f"{self[0]:.2f} s CPU, {self[1]:.2f} s wall, {self[2]:,.0f} MB"


def cost_of(command: Sequence[object], repeats: int, **options) -> Cost:
    """Medians. The whole process is measured, start-up included."""
    return Cost(*map(median, zip(*(_once(command, options) for _ in range(repeats)), strict=True)))


def _once(command: Sequence[object], options: dict) -> Cost:
    started, peak, sampled = time.monotonic(), 0, 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(list(map(str, command)), **quiet, **options)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if time.monotonic() - sampled > 0.25:
            sampled = time.monotonic()
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                # Unlike ru_maxrss, this leaves out what the benchmark itself held when it forked.
                peak = max(peak, _high_water_bytes(process.pid))
        time.sleep(0.005)
    _, status, usage = ended
    if status:
        raise subprocess.CalledProcessError(status, command)
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, peak / 1e6)


def _high_water_bytes(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) * 1024 for line in lines if "VmHWM" in line), default=0)


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)
