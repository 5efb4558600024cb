"""How well are Cantonese and Taiwanese words marked, and how many names reach the `words` lane?

python -m benchmarks.languages [TEXT...] [--data FOLDER] [--names]
"""

import argparse
import gzip
import json
import tomllib
from collections import Counter
from pathlib import Path

from xxhash import xxh3_64_intdigest

from wordtide import Document, discover
from wordtide.text.folding import fold

TEXTS = ("lihkg_forum", "cantonese_speech", "cna_news", "cctv_news", "weibo_titles", "v2ex_forum")
# The events whose word's hash is a multiple of this were labelled.
ONE_EVENT_IN = 10


def labels(text: str) -> dict[str, set[str]]:
    """The folded words under each label."""
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {label: set(fold(words).split()) for label, words in lists.get(text, {}).items()}


def propose(data: Path, text: str) -> dict[str, str]:
    """Each proposal's language, by key."""
    if (gold := data / "gold" / f"{text}.txt.gz").exists():
        with gzip.open(gold, "rt", encoding="utf-8-sig") as file:
            documents = [Document("".join(line.split())) for line in file]
    else:
        with gzip.open(data / "streams" / f"{text}.jsonl.gz") as file:
            records = map(json.loads, file)
            documents = [Document(r["text"], r.get("title") or "", r["source"]) for r in records]
    return {word.key: word.language for word in discover(documents)}


def cantonese(text: str, proposed: dict[str, str]) -> dict[str, float]:
    """Over the proposals that are labelled `yue` or `zh`."""
    labelled = labels(text)
    marked = {key for key, language in proposed.items() if language == "yue"}
    right, wrong = len(marked & labelled["yue"]), len(marked & labelled["zh"])
    return {
        "words": len(labelled["yue"] & proposed.keys()),
        "recall": right / len(labelled["yue"] & proposed.keys()),
        "precision": right / max(right + wrong, 1),
        "unlabelled marks": len(marked.difference(*labelled.values())),
    }


def taiwanese(data: Path, proposed: dict[str, str]) -> dict[str, float]:
    """A mark that no list holds counts as wrong."""
    listed = set(fold((data / "words" / "taiwanese_in_news.txt").read_text("utf-8")).split())
    known = listed | labels("cna_news")["nan"]
    marked = {key for key, language in proposed.items() if language == "nan"}
    return {
        "listed": len(listed),
        "listed and proposed": len(listed & proposed.keys()),
        "listed and marked": len(listed & marked),
        "recall of all labelled": len(marked & known) / len(known & proposed.keys()),
        "precision": len(marked & known) / max(len(marked), 1),
    }


def names(stream: str, events: list[dict]) -> dict[str, float]:
    """A name that the labelled runs did not report counts as a word, so label what is new."""
    keys = (fold(event["word"]) for event in events)
    sample = [key for key in keys if xxh3_64_intdigest(key.encode()) % ONE_EVENT_IN == 0]
    found = sum(map(labels(stream)["name"].__contains__, sample))
    return {"sampled events": len(sample), "names": found, "share": found / len(sample)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", nargs="*", default=TEXTS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--names", action="store_true", help="replay, and count names instead")
    given = parser.parse_args()
    for text in given.texts:
        figures: dict[str, float] = {}
        if not given.names:
            proposed = propose(given.data, text)
            marks = Counter(proposed.values())
            figures = {"proposals": len(proposed), "yue": marks["yue"], "nan": marks["nan"]}
            if "yue" in labels(text):
                figures |= cantonese(text, proposed)
            if "nan" in labels(text):
                figures |= taiwanese(given.data, proposed)
        elif "name" in labels(text):
            from benchmarks.emerging import replay  # It imports the whole service.

            figures = names(text, replay(given.data / "streams" / f"{text}.jsonl.gz")[0])
        if figures:
            print(f"{text}:", ", ".join(f"{name} {round(n, 3):,}" for name, n in figures.items()))


if __name__ == "__main__":
    main()
