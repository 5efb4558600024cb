"""The words that the benchmarks measure on, which no model may learn from."""

from pathlib import Path

from wordtide.text.folding import fold

_COINAGES = Path(__file__).parents[1] / "benchmarks" / "coinages_2023.tsv"
_LISTS = ("slang/words.txt", "words/buzzwords.tsv", "words/taiwanese_in_news.txt")


def evaluation_words(data: Path) -> set[str]:
    """Each list has its word in the first column. That of coinages has other forms in the sixth."""
    words = set()
    for path in (_COINAGES, *(data / "data" / name for name in _LISTS)):
        for line in fold(path.read_text("utf-8")).splitlines():
            columns = line.split("\t")
            words.update([columns[0], *" ".join(columns[5:]).split()])
    return words
