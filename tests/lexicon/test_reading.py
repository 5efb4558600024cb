import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordtide.errors import InputError
from wordtide.lexicon import files
from wordtide.lexicon.reading import read_base, read_entries
from wordtide.text.base import Entry

CLEAN = "电子榨菜 1000 nz\n直播带货\n显眼包 n\n特种兵式旅游 12\n"
ENTRIES = [
    Entry("电子榨菜", 1000, "nz"),
    Entry("直播带货"),
    Entry("显眼包", None, "n"),
    Entry("特种兵式旅游", 12),
]


@pytest.fixture
def read(tmp_path):
    def read(data):
        path = tmp_path / "words.txt"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_entries(path)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("gbk"),
        CLEAN.replace(" ", "\t").replace("1000", "1000.0"),
        CLEAN.replace(" ", "\u3000").replace("nz", "NZ"),
        "# ours\n\n" + CLEAN.replace("\n", "  \n\ufeff"),
        'word,frequency,tag\n电子榨菜,1000,nz\n直播带货,,\n"显眼包","","n"\n特种兵式旅游,12,\n,,\n',
    ],
)
def test_a_dictionary_reads_the_same_however_it_was_saved(read, saved):
    assert read(saved) == ENTRIES


def test_spaces_and_signs_stay_in_a_word(read):
    words = [
        entry.word for entry in read("Star OS 3 nz\nnew york\n*ST星海\nC# 3\n华为 Mate 60 9 nz\n")
    ]
    assert words == ["Star OS", "new york", "*ST星海", "C#", "华为 Mate 60"]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("电子榨菜 nz 1000", 'before the tag: "电子榨菜 1000 nz"'),
        ("电子榨菜 0.5 nz", 'whole number.*"0.5"'),
        ("电子榨菜 -3", "whole number"),
        ("电子 榨菜 很 下饭", "one word a line"),
        ("电子榨菜，直播带货，显眼包", "one word a line"),
        ("电子榨菜,直播带货", "one word a line"),
        ("电子榨菜 10 名词", "one word a line"),
        ("电子榨菜 10 nz # 网络用语", "one word a line"),
        ("电子榨菜\tdian zi zha cai\t10", "one word a line"),
        ('["电子榨菜"]', "this is JSON"),
        ('[\n  "电子榨菜"\n]', "this is JSON"),
        ("长" * 300, "at most 200"),
    ],
)
def test_a_line_that_jieba_would_misread_is_refused_by_number(read, line, complaint):
    with pytest.raises(InputError, match=f"words.txt:2: .*{complaint}"):
        read(f"显眼包\n{line}\n")


@pytest.mark.parametrize("frequency", ["n/a", "#DIV/0!", "2 000", "about 10"])
def test_a_bad_cell_never_becomes_part_of_the_word(read, frequency):
    with pytest.raises(InputError, match=r"words\.txt:2: "):
        read(f"word,frequency,tag\n电子榨菜,{frequency},nz\n")


def test_missing_binary_and_oversized_files_are_named(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        read_base([tmp_path / "absent.txt"])
    with pytest.raises(InputError, match="not readable as text"):
        read(b"PK\3\4" + bytes(range(256)) * 4)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="at most"):
        read(CLEAN)


def test_the_base_knows_its_words_in_either_script(tmp_path):
    (tmp_path / "a.txt").write_text("電子榨菜 100\n")
    assert read_base([tmp_path / "a.txt"]).cut("吃电子榨菜") == ["吃", "电子榨菜"]


@given(text=st.text('词语ab 19.,;"\t\n#', max_size=30))
def test_any_text_gives_entries_or_an_input_error(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text)
    try:
        entries = read_entries(path)
    except InputError:
        return
    assert all(entry.word and entry.word == entry.word.strip() for entry in entries)
