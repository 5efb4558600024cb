"""Scores `discover` on the six segmented corpora, with the data folder's own `tools/score.py`."""

import argparse
import gzip
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import get_args

from wordtide import discover
from wordtide.words import Method

COLUMNS = (
    "average_precision",
    "proposed_precision",
    "proposed_recall",
    "proposed_f1",
    "with_terms",
)


def measure(
    data: Path, corpus: str, method: Method = "ranker", with_terms: bool = False
) -> dict[str, float]:
    gold = data / "data" / "gold" / f"{corpus}.txt.gz"
    with gzip.open(gold, "rt", encoding="utf-8-sig") as file:
        words = discover(("".join(line.split()) for line in file), method=method, everything=True)
    rows = [{"word": w.word, "proposed": w.proposed, "category": w.category} for w in words]
    figures = _score(data, gold, rows)
    if with_terms:
        # The scorer skips terms. Without categories, it scores the list as people see it.
        figures["with_terms"] = _score(data, gold, [{"word": w.word} for w in words])[
            "average_precision"
        ]
    return figures


def _score(data: Path, gold: Path, rows: list[dict]) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        ranked = Path(folder, "ranked.jsonl")
        ranked.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        command = [sys.executable, data / "tools" / "score.py", gold, ranked]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared"))
    parser.add_argument("--method", choices=get_args(Method), default="ranker")
    arguments = parser.parse_args()
    files = sorted((arguments.data / "data" / "gold").glob("*.txt.gz"))
    if not files:
        parser.error(f"{arguments.data} has no corpora in data/gold")
    corpora = [file.name.removesuffix(".txt.gz") for file in files]
    table = {corpus: measure(arguments.data, corpus, arguments.method, True) for corpus in corpora}
    table["mean"] = {column: mean(row[column] for row in table.values()) for column in COLUMNS}
    print(f"{'':22}", *(f"{column:>19}" for column in COLUMNS))
    for corpus, row in table.items():
        print(f"{corpus:22}", *(f"{row[column]:19.3f}" for column in COLUMNS))


if __name__ == "__main__":
    main()
