"""How many of the yearly buzzwords does `wordtide replay` report in time, and at what noise?

python -m benchmarks.emerging [STREAM...] [--data FOLDER] [--misses]
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

GRACE_DAYS = 2


def measure(data: Path, stream: str, list_misses: bool) -> None:
    archive = data / "streams" / f"{stream}.jsonl.gz"
    command = [sys.executable, "-m", "wordtide_service", "replay", archive, "--format", "jsonl"]
    started, cpu_before = time.monotonic(), _children_cpu_seconds()
    replay = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, cpu_seconds = time.monotonic() - started, _children_cpu_seconds() - cpu_before
    # The last line of standard error begins with the number of days that had documents.
    days = int(replay.stderr.splitlines()[-1].split()[0].replace(",", ""))
    events = [e for e in map(json.loads, replay.stdout.splitlines()) if e["event"] == "emerging"]
    first = {e["word"].lower(): date.fromisoformat(e["date"]) for e in reversed(events)}
    with (data / "words" / "buzzwords.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["stream"] == stream]
    missed = [
        row
        for row in rows
        if (first.get(row["word"], date.max) - date.fromisoformat(row["reached"])).days > GRACE_DAYS
    ]
    print(
        f"{stream}: {len(rows) - len(missed)} of {len(rows)} on time, "
        f"{len(events) / days:.2f} events a day over {days:,} days, "
        f"{seconds:.0f} s ({cpu_seconds:.0f} s of CPU)"
    )
    for row in missed if list_misses else ():
        print(f"  {row['word']}: reached {row['reached']}, reported {first.get(row['word'])}")


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("streams", nargs="*", default=["weibo_titles", "cctv_news"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--misses", action="store_true", help="list the words that were missed")
    given = parser.parse_args()
    for stream in given.streams:
        measure(given.data, stream, given.misses)


if __name__ == "__main__":
    main()
