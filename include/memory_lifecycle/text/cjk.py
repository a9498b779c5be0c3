"""Names in Chinese, Japanese and Korean. No capital marks them, so any noun that comes or goes may be one."""

import re
from itertools import pairwise

from memory_lifecycle.text.facts import DATE_WORDS, UNITS
from memory_lifecycle.text.numerals import in_digits

IDEOGRAPHS = re.compile(r"[\u3400-\u9fff]+")
# Grammar, counters and the verbs that a paraphrase swaps freely.
FUNCTIONAL = frozenset(
    """的了是在有和与及并且也还都就而但却又或为于从到去往来对给把被让向跟同由以其他她它这那里该此个位名只们着过得地
    要将会能可想需应用户戶使喜欢爱好偏居住工作做进行前目现已经正常通时候每平均次号日叫不没无未非很最更较一起另外因所
    私彼方様氏勤務働飼養毎回予定利希望"""
)
PARTICLES = frozenset("的了是在和与着")
COMMON = "担任 负责 学习 参加 打算 计划 表示 提到 习惯 选择 购买 拥有 担当 所有 購入".split()  # noqa: SIM905
NO_NAME = re.compile("|".join(word for word in [*DATE_WORDS, *UNITS, *COMMON] if len(word) > 1 and not word.isascii()))

HANGUL = re.compile(r"(?<![\d\uac00-\ud7af])[\uac00-\ud7af]+")
PARTICLE = re.compile(
    r"(?:님|씨|들)?(?:입니다|이었\w{1,4}|이[고며다자]|이?라는|에서|에게|한테|께서|으로|부터|까지|이?랑|마다|[에와과의로])?"
    r"[은는이가을를도인]?$"
)
VERB = re.compile(
    r"(?:[다고며요면지게던데]|[어아해여워라]서?|[하되있없않먹가시니우]는|[하되있없않]\w*|면서|지만|[한할된])$"
)
FUNCTIONAL_KOREAN = frozenset("사용자 고객 함께 같이 그리고 또한 현재 이름 예정 계획 모두 항상 주로 거주 근무".split())  # noqa: SIM905


def has_other_names(text: str, other: str) -> bool:
    """Does `text` hold a possible name that `other` lacks?"""
    text, other = NO_NAME.sub(" ", in_digits(text)), in_digits(other)
    return _has_other_ideographs(text, other) or any(noun not in other for noun in _korean_nouns(text))


def _has_other_ideographs(text: str, other: str) -> bool:
    """One new character is a turn of phrase, unless it takes another one's place, as in 王伟 and 王芳."""
    absent, gone = set(text) - set(other), set(other) - set(text) - FUNCTIONAL
    bereft = {neighbour for character, neighbour in _neighbours(other) if character in gone}
    return any(
        (neighbour in absent and neighbour not in PARTICLES) or neighbour in bereft
        for character, neighbour in _neighbours(text)
        if character in absent and character not in FUNCTIONAL
    )


def _neighbours(text: str) -> set[tuple[str, str]]:
    return {pair for run in IDEOGRAPHS.findall(text) for way in (run, run[::-1]) for pair in pairwise(way)}


def _korean_nouns(text: str) -> set[str]:
    nouns = set()
    for word in HANGUL.findall(text):
        noun = PARTICLE.sub("", word, count=1)
        has_particle = noun != word and not word.endswith("는")
        if len(noun) > 1 and (has_particle or not VERB.search(word[-8:])):
            nouns.add(noun)
    return nouns - FUNCTIONAL_KOREAN
