"""Small texts in which some strings are used as words."""

FRAMES = (
    "昨天{}又上了新闻，大家都在讨论。",
    "我觉得{}挺有意思的。",
    "关于{}，网友有不同的看法。",
    "最近很多人提到{}这个话题。",
    "朋友问我{}到底怎么样？",
    "{}成了本周的热门。",
    "记者调查发现，{}受到年轻人欢迎。",
    "如果没有{}，情况会很不一样。",
)


def uses(*words, frames=FRAMES):
    return [frame.format(word) for word in words for frame in frames]


def by_word(words):
    return {word.word: word for word in words}
