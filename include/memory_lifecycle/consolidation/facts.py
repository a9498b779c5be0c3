"""The details that a rewrite must neither lose nor invent: numbers, dates and names."""

import calendar
import re

from memory_lifecycle.consolidation.words import CJK, STOP_WORDS, TOKEN, plain, stem

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
SPELLED = (
    {word: value for value, word in enumerate(_UNITS.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate(_ORDINALS.split(), 1)}
    | {"once": 1, "twice": 2, "dozen": 12}
)
SPELLED_NUMBER = re.compile(
    rf"\b(?:({'|'.join(_TENS.split())})[- ](?=(?:{'|'.join(_UNITS.split()[1:10])})\b))?({'|'.join(SPELLED)})\b"
)
NUMBER = re.compile(r"(?:(?<![\w)%-])-)?\d+(?:,\d{3}(?!\d))*(?:[.,:]\d+)*|[〇零二两三四五六七八九十百千万億亿]+")
MEASURES = {
    "$": "dollar",
    "usd": "dollar",
    "€": "euro",
    "eur": "euro",
    "£": "pound",
    "gbp": "pound",
    "¥": "yen",
    "%": "percent",
}
MEASURE = re.compile(
    r"[$€£¥%]|\b(?:usd|eur|gbp|dollar|euro|pound|yen|percent|half|hundred|thousand|million|billion)(?=s?\b)"
)

MONTHS = [name.lower() for name in calendar.month_name if name]
WEEKDAYS = [name.lower() for name in calendar.day_name]
ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)(?:T|\b)")
SHORT_DATE_WORDS = {name[:3].title(): name for name in MONTHS + WEEKDAYS} | {
    "Sept": "september",
    "Tues": "tuesday",
    "Thurs": "thursday",
}
DATE_WORD = re.compile(
    rf"\b({'|'.join(name for name in MONTHS + WEEKDAYS if name != 'may')}"
    r"|today|tomorrow|yesterday|tonight|weekend|weekday|(?:next|last) (?:week|month|year))s?\b|(?<=\d) ?([ap])\.?m\b"
    r"|([今昨明][天日年]|[月火水木金土日]曜|[월화수목금토일]요일|(?:星期|周)[一日天])"
)
PERIOD = re.compile(
    r"\b(?:(hour|dai|week|month|quarter|year|annual)ly"
    r"|(?:per|every|each|a) (hour|day|week|month|quarter|year)|(annual))\b"
)

WORD = re.compile(rf"[\u30a1-\u30fc]{{2,}}|[^\W_{CJK}]+")
ADDRESS = re.compile(r"\b\w[\w.+-]{0,63}@[\w-]+(?:\.[\w-]+)+|https?://[^\s\"<>]*\w")
# At the start of a sentence a capital proves nothing, so any word there counts as a name unless it is one of these.
COMMON_OPENERS = frozenset(
    stem(word)
    for word in """ask assistant agent avoid customer client dislike drink drive eat enjoy favorite favourite go hate
    hold keep like live love make need own pay person plan play prefer read run speak spend spent take think travel
    use want work apart aside along alongside outside overall instead plus today due thanks under around
    among""".split()  # noqa: SIM905
)


def numbers(text: str) -> frozenset[str]:
    """Written one way, so that `two`, `2` and `2.00` are equal. Currencies and scales count too."""
    text = _in_digits(text)
    return frozenset(map(_canonical, NUMBER.findall(text))) | {
        MEASURES.get(unit, unit) for unit in MEASURE.findall(text)
    }


def counted(text: str) -> frozenset[tuple[str, str]]:
    """Each number with the word after it: `2 cats and 3 dogs` differs from `3 cats and 2 dogs`."""
    pairs = re.findall(rf"({NUMBER.pattern})[ -]?([a-z]+)", _in_digits(text))
    return frozenset((_canonical(number), stem(word)) for number, word in pairs if word not in STOP_WORDS)


def dates(text: str) -> frozenset[str]:
    """Months, days of the week, periods and words such as `tomorrow`. Days and years are among the numbers."""
    text = _without_iso_dates(plain(text))
    short = {SHORT_DATE_WORDS[word] for word in WORD.findall(text) if word in SHORT_DATE_WORDS}
    periods = {
        "".join(groups).replace("dai", "day").replace("annual", "year") for groups in PERIOD.findall(text.lower())
    }
    return frozenset({"".join(groups) for groups in DATE_WORD.findall(text.lower())} | short | periods)


def names(text: str) -> frozenset[str]:
    """Capitalised words, katakana words and addresses, in the form that `vocabulary` gives."""
    text = plain(text)
    found = {address.casefold() for address in ADDRESS.findall(text)}
    for sentence in re.split(r"[.!?:;]\s|\n", text):
        for position, word in enumerate(WORD.findall(sentence)):
            lower = word.casefold()
            is_common = (
                lower in STOP_WORDS or lower in SPELLED or lower in MEASURES or dates(word) or lower in ("am", "pm")
            )
            is_opener = position == 0 and (
                stem(lower) in COMMON_OPENERS or (len(word) > 5 and lower.endswith(("ing", "ed", "ly")))
            )
            if (
                (word != word.lower() or "\u30a1" <= word[0] <= "\u30fc")
                and not is_opener
                and (not is_common or word == "US")
            ):
                found.add(_singular(lower))
    return frozenset(found)


def vocabulary(text: str) -> frozenset[str]:
    """Every word, in any case: a name is kept wherever it stands."""
    text = plain(text).casefold()
    return frozenset(map(_singular, TOKEN.findall(text) + WORD.findall(text))) | frozenset(ADDRESS.findall(text))


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 4 else word


def _without_iso_dates(text: str) -> str:
    return ISO_DATE.sub(lambda date: f"{MONTHS[int(date[2]) - 1].title()} {date[3]} {date[1]} ", text)


def _in_digits(text: str) -> str:
    text = _without_iso_dates(plain(text)).lower()
    return SPELLED_NUMBER.sub(lambda number: str(SPELLED.get(number[1], 0) + SPELLED[number[2]]), text)


def _canonical(number: str) -> str:
    number = re.sub(r",(?=\d{3}(?!\d))", "", number)
    return re.sub(r"^0(?=\d(?!\d))|(\.00?|:00)$", "", number)
