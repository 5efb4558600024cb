"""What `discover` finds of internet slang, and of a small source's words beside a large source.

python -m benchmarks.candidates [../shared]
"""

import argparse
from datetime import UTC
from itertools import islice
from pathlib import Path

from wordtide import Document, discover
from wordtide.sources.files.reader import read_documents
from wordtide.text.base import BaseDictionary
from wordtide.text.folding import fold

# The documents taken from the small source, and from the large one.
PAIRS = (
    (("lihkg_forum", 300), ("cna_news", 9000)),
    (("v2ex_forum", 1500), ("cctv_news", 9000)),
    (("weibo_titles", 20_000), ("v2ex_forum", 9000)),
    (("v2ex_forum", 3000), ("cna_news", 4000)),
)


def read(path: Path, limit: int | None = None) -> list[Document]:
    return list(islice(read_documents([str(path)], zone=UTC), limit))


def slang_recall(data: Path) -> tuple[float, float]:
    """The share of the slang that jieba lacks which is proposed, and the proposals for each."""
    folder, base = data / "data" / "slang", BaseDictionary()
    listed = fold((folder / "words.txt").read_text("utf-8")).splitlines()
    targets = {word for word in listed if not base.knows(word)}
    proposed = {word.key for word in discover(read(folder / "posts.jsonl.gz"))}
    return len(targets & proposed) / len(targets), len(proposed) / len(targets)


def share_kept(small: list[Document], large: list[Document]) -> float:
    alone, together = ({w.key for w in discover(texts)} for texts in (small, small + large))
    return len(alone & together) / len(alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared"))
    data = parser.parse_args().data
    print("slang: recall {:.3f}, with {:.2f} proposals for each target".format(*slang_recall(data)))
    for pair in PAIRS:
        small, large = (read(data / f"data/streams/{name}.jsonl.gz", n) for name, n in pair)
        sizes = [sum(len(document.content) for document in texts) for texts in (small, large)]
        print(
            f"{pair[0][0]} ({sizes[0]:,} characters) beside {pair[1][0]} ({sizes[1]:,}): "
            f"{share_kept(small, large):.1%} of its proposals kept"
        )


if __name__ == "__main__":
    main()
