"""Which words are people, places and organisations, and so have a lane of their own.

jieba's tag for a person, `nr`, is also on many common words (熊猫, 滑雪), and the ranker gives it
to many titles and coinages. So that tag holds only for a word that is spelt like a person's name.
Both also miss many names, which CC-CEDICT or the form of the name then gives away.
"""

import re
from collections import Counter
from functools import cache, lru_cache

from wordtide.corpus import Example
from wordtide.discovery.features.tables import tables
from wordtide.text.folding import NAME_DOT, to_codes
from wordtide.text.wordlists import is_proper_noun, mandarin_gloss
from wordtide.trends.known import frequency_and_tag, jieba_entries
from wordtide.words import Word

# jieba's tags for foreign and full personal names, places and organisations.
_NAME_TAGS = frozenset({"nrt", "nrfg", "ns", "nt"})
_COMMON_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余"
    "于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹白孟秦邱侯江尹薛闫段雷龙"
    "黎史陶贺顾郝龚邵万钱严武戴莫孔乔"
)
_SURNAMES = _COMMON_SURNAMES + (
    "毛汤赖康施文牛樊葛邢安齐易伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒"
    "阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华喻祁蒲房滕屈饶解牟艾"
    "尤阳时穆农司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵"
    "苟邬边卞姬师和仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝温常萧傅阎洪熊向"
    "欧鞠檀阚朴权"
)
# Most Japanese surnames have two characters, and end in a feature of the land.
_JAPANESE_NAME = re.compile(".[田藤本野井川谷村山原木岛崎泽桥口部边冈松林池沼尾内下浦宫羽].{0,3}")
_NICKNAME = re.compile(f"[老小阿][{_SURNAMES}][哥姐]?")
# By a name's length, the mean `given_name_share` that its last two characters must have.
_LEAST_GIVEN_NAME_SHARE = {2: 0.5, 3: 0.35}
# With a character that is often a surname, less is asked of the given name.
_LEAST_SURNAME_SHARE, _LEAST_SHARE_AFTER_A_SURNAME = 0.2, 0.25
_TRANSLITERATING_CHARACTERS = 200
_LEAST_NAMES_WITH_AN_ENDING = 5

# CC-CEDICT also capitalises festivals, policies, works and products, which belong with the words.
_KIND_OF_NAME = re.compile(
    rb"\b(?:city|county|district|province|prefecture|region|capital|town|banner|country|state"
    rb"|island|river|mount|mountain|lake|gulf|surname|name|company|corporation|brand|manufacturer"
    rb"|university|ministry|agency|organization|union|association|party|club|team|airlines?"
    rb"|player|singer|actor|actress|politician)\b|\(\d{3,4}-\d{0,4} ?\)",
    re.IGNORECASE,
)
_BARE_NAME = re.compile(rb"[^/]*/[A-Z][A-Za-z-]+(?: \([^/]*\))?[/,]")
_ABBREVIATES = re.compile(rb"(?:abbr\. for|/see) (?:[^|\[/]+\|)?([^|\[/]+)\[")
_NOT_A_NAME = re.compile(rb"\b(?:Festival|Day|Games|Cup|language|people|person|month)\b")
# Endings that make a name of anything, and those that need a proper noun at the start. Left out
# are common nouns that end alike, such as 城市, 南部 and 大局.
_NAMED_BODY = re.compile("..(?:大学|学院|中学|集团|(?<![城都超上股楼夜大小强])[省州市县镇])$")
_BODY_OF_A_PLACE = re.compile(
    "(?:(?<![东南西北中干地总大全格布])[部局委厅署院队党团社区村岛寺]"
    "|委员会|协会|公司|银行|机场|航空|卫视|[男女][篮排足])$"
)
_NATIONAL = "国家", "中央", "全国"
_CAPITALISED_BEFORE = re.compile(r"[A-Z][a-z.]*[ -](?:[a-z]{2,3}[ -])?$")
_CAPITALISED_AFTER = re.compile(r"[ -](?:[a-z]{2,3}[ -])?[A-Z]")


def is_name(key: str, word: Word | None) -> bool:
    """`word` is what discovery says of it, if it is a candidate."""
    if not key.isascii() and (_is_listed_as_name(key) or _is_spelt_as_body(key)):
        return True
    if word:
        # The ranker cannot see capitals, and takes Latin slang for brands.
        if key.isascii() and word.word.islower():
            return False
        return word.category == "name" and (word.pos != "nr" or _is_spelt_as_person(key, _SURNAMES))
    tag = frequency_and_tag(key)[1]
    if tag != "nr":
        return tag in _NAME_TAGS
    # Most dictionary words have two characters, and many begin with a rare surname by chance.
    return _is_spelt_as_person(key, _COMMON_SURNAMES if len(key) == 2 else _SURNAMES)


def is_part_of_latin_name(example: Example) -> bool:
    """As in 普丁（Vladimir Putin）: capitalised, beside another capitalised word."""
    beside = _CAPITALISED_BEFORE.search(example.before) or _CAPITALISED_AFTER.match(example.after)
    return example.match.istitle() and bool(beside)


def _is_listed_as_name(key: str) -> bool:
    gloss = mandarin_gloss(key)
    if not is_proper_noun(gloss) or frequency_and_tag(key)[1] == "t":
        return False
    if full := _ABBREVIATES.search(gloss):
        gloss += mandarin_gloss(full[1].decode())
    is_named = _KIND_OF_NAME.search(gloss) or _BARE_NAME.match(gloss)
    return bool(is_named) and not _NOT_A_NAME.search(gloss)


@lru_cache(1 << 14)
def _is_spelt_as_body(key: str) -> bool:
    """A place or an organisation, such as 长江大学 or 日本气象厅, which the ranker calls a term."""
    if mandarin_gloss(key) or frequency_and_tag(key)[0]:
        return False
    if _NAMED_BODY.search(key):
        return True
    starts = (key[:size] for size in range(2, len(key) - 1))
    return bool(_BODY_OF_A_PLACE.search(key)) and any(
        start in _NATIONAL or is_proper_noun(mandarin_gloss(start)) for start in starts
    )


def _is_spelt_as_person(key: str, surnames: str) -> bool:
    if key[0] in surnames or NAME_DOT in key or _is_transliterated(key):
        return True
    if _is_common_word(key) or _is_common_word(key[:2]):
        return False
    return bool(_JAPANESE_NAME.fullmatch(key) or _NICKNAME.fullmatch(key)) or _has_given_name(key)


def _has_given_name(key: str) -> bool:
    """A Chinese or Korean given name, alone or after a rare surname."""
    if len(key) not in _LEAST_GIVEN_NAME_SHARE or _is_common_word(key[-2:]):
        return False
    characters = tables().statistics(tables().characters(to_codes(key)))
    given = characters["given_name_share"]
    if characters["surname_share"][0] >= _LEAST_SURNAME_SHARE:
        return float(given[1:].mean()) >= _LEAST_SHARE_AFTER_A_SURNAME
    return float(given[-2:].mean()) >= _LEAST_GIVEN_NAME_SHARE[len(key)]


def _is_common_word(key: str) -> bool:
    gloss = mandarin_gloss(key)
    return bool(gloss) and not is_proper_noun(gloss)


def _is_transliterated(key: str) -> bool:
    characters, endings = _transliterating()
    foreign = sum(character in characters for character in key)
    return 2 * foreign > len(key) or (len(key) > 2 and key[-2:] in endings)


@cache
def _transliterating() -> tuple[frozenset[str], frozenset[str]]:
    """The usual characters of jieba's foreign names, and their usual endings, such as 斯基."""
    names = [word for word, rest in jieba_entries().items() if rest.endswith(" nrt")]
    characters = dict(Counter("".join(names)).most_common(_TRANSLITERATING_CHARACTERS))
    endings = Counter(name[-2:] for name in names if len(name) > 2)
    usual = (end for end, count in endings.items() if count >= _LEAST_NAMES_WITH_AN_ENDING)
    return frozenset(characters), frozenset(end for end in usual if not _is_common_word(end))
