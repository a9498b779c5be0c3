"""One spelling for every number, date and time, so that two texts can be compared."""

import calendar
import re
from decimal import Decimal
from functools import lru_cache

from memory_lifecycle.text.words import plain

MONTHS = list(calendar.month_name)[1:]


def _from(start: int, words: str, step: int = 1) -> dict[str, int]:
    return {word: start + step * position for position, word in enumerate(words.split())}


ONES = _from(1, "one two three four five six seven eight nine") | _from(
    1, "first second third fourth fifth sixth seventh eighth ninth"
)
TENS = _from(20, "twenty thirty forty fifty sixty seventy eighty ninety", 10)
SPELLED = (
    ONES
    | TENS
    | _from(10, "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
    | _from(10, "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth")
    | {"zero": 0, "once": 1, "twice": 2, "thrice": 3, "twentieth": 20, "thirtieth": 30}
    | _from(2, "zwei drei vier fünf sechs sieben acht neun zehn elf zwölf")
    | _from(2, "dos tres cuatro cinco seis siete ocho nueve diez")
    | {"deux": 2, "trois": 3, "quatre": 4, "cinq": 5, "huit": 8, "neuf": 9, "dix": 10}
)
SCALES = (
    {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
    | {"k": 10**3, "K": 10**3, "M": 10**6, "bn": 10**9, "B": 10**9}
    | {"十": 10, "百": 100, "千": 10**3, "万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8}
    | {"백": 100, "천": 10**3, "만": 10**4, "억": 10**8}
)
HAN = {digit: value for value, digit in enumerate("零一二三四五六七八九")} | {"\u3007": 0, "两": 2, "兩": 2}
KOREAN = _from(1, "한 두 세 네 다섯 여섯 일곱 여덟 아홉 열")
ROUND_TERMS = {"single": "1", "decade": "10 years", "fortnight": "2 weeks"}
VALUES = SPELLED | HAN

FIGURE = r"(?<![\d.,])\d{1,12}(?:,\d{3}){0,4}(?:\.\d{1,6})?"
SMALL = rf"(?:(?:{'|'.join(TENS)})[- ](?:{'|'.join(ONES)})|{'|'.join(SPELLED)})\b"
SCALE = r"(?:dozen|hundred|thousand|million|billion)\b"
QUANTITY = re.compile(
    rf"\b(?i:(?:(?:{SMALL}|{FIGURE}|a)[- ])?{SCALE}(?:(?: and)?[- ](?:{SMALL}|{SCALE})){{0,8}}|{SMALL})"
    rf"|{FIGURE}(?:[kKM]|bn)\b|(?<=[$€£]){FIGURE}B\b"
    rf"|(?:{FIGURE}[十百千万萬亿億]|[{''.join(HAN)}十百千万萬亿億]){{1,16}}"
    rf"|{FIGURE}[백천만억]{{1,2}}(?: ?{FIGURE}[백천만]{{1,2}}){{0,3}}"
)
PART = re.compile(rf"{FIGURE}|[a-zA-Züö]+|\w")
# Words such as "one" and "first" where they count nothing, and the Chinese names of weekdays.
IDIOM = re.compile(
    r"\b(?i:no one|one-on-one|one-to-one|(?:the|this|that|which) one|one of|at once|at first"
    r"|once (?:the|they|he|she|it)|(?<!the )first(?=[.,;]|$)|(?<=\d[ -])second|per second)\b"
    r"|(?<![十百千第])一[个個起直般些定样位名家只辆款份緒番]|(?:星期|周|礼拜)[一二三四五六]"
)
NUMBER_OR_IDIOM = re.compile(f"(?P<idiom>{IDIOM.pattern})|{QUANTITY.pattern}")
KOREAN_COUNT = re.compile(rf"\b({'|'.join(KOREAN)}) ?(?=명|개|마리|살|번|잔|시|권|대|달|장)")
HALF = re.compile(r"\b(?:(\d{1,9}) and a half|(?:a )?half(?: an?\b)?|1[/\u2044]2(?![/\d]))", re.IGNORECASE)

ISO_DATE = re.compile(r"(?<!\d)(\d{4})[-/](0?[1-9]|1[0-2])[-/](\d\d?)(?:T|(?!\d))")
SLASHED_DATE = re.compile(r"(?<![\d/.])(\d\d?)[/.](\d\d?)[/.](\d{4})(?!\d)")
NUMBERED_MONTH = re.compile(r"(?<!\d)(0?[1-9]|1[0-2]) ?[月월](?!曜|요일)")
CLOCK = re.compile(
    r"(?<![\d:.])(\d\d?)(?:[:.](\d\d))?(?: o'clock)? ?"
    r"(?:([ap])(?:\.m\.|m\b)|in the (morning|afternoon|evening)|at (night))",
    re.IGNORECASE,
)


@lru_cache(16)  # every check starts from the same few texts
def in_digits(text: str) -> str:
    """`two hundred`, `1.2M`, `三万`, `6 pm` and `2026-03-14` become 200, 1200000, 30000, 18:00 and March 14 2026."""
    text = NUMBER_OR_IDIOM.sub(lambda found: found["idiom"] or _value(found[0]), plain(text))
    text = KOREAN_COUNT.sub(lambda found: str(KOREAN[found[1]]), text)
    text = ISO_DATE.sub(lambda date: f"{MONTHS[int(date[2]) - 1]} {date[3]} {date[1]} ", text)
    text = SLASHED_DATE.sub(_slashed_date, text)
    text = NUMBERED_MONTH.sub(lambda month: f" {MONTHS[int(month[1]) - 1]} ", text)
    text = re.sub(r"\b[Aa] (single|decade|fortnight)\b", lambda word: ROUND_TERMS[word[1]], text)
    text = HALF.sub(lambda half: f"{half[1] or 0}.5", text)
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", re.sub(r"\b[Mm]inus (?=\d)", "-", text))
    return CLOCK.sub(_clock, re.sub(r"\b(?:[Nn]oon|[Mm]idday)\b", "12:00", text))


def _value(quantity: str) -> str:
    parts = [part if part in SCALES else part.lower() for part in PART.findall(quantity)]
    if all(part in HAN for part in parts):
        return "".join(str(HAN[part]) for part in parts)
    terms: list[Decimal] = []
    for part in parts:
        if scale := SCALES.get(part):
            smaller = Decimal(0)
            while terms and terms[-1] < scale:
                smaller += terms.pop()
            terms.append((smaller or (terms.pop() if len(parts) == 2 and terms else Decimal(1))) * scale)
        elif part in VALUES:
            terms.append(Decimal(VALUES[part]))
        elif part[0].isdigit():
            terms.append(Decimal(part.replace(",", "")))
    return f"{sum(terms, Decimal(0)).normalize():f}"


def _slashed_date(date: re.Match[str]) -> str:
    month, day = sorted([int(date[1]), int(date[2])])
    # 03/04/2026 is in March or in April, so it has to stay as it is written.
    return f"{MONTHS[month - 1]} {day} {date[3]}" if 1 <= month <= 12 < day else ".".join(date.groups())


def _clock(time: re.Match[str]) -> str:
    is_early = (time[3] or time[4] or time[5]).lower() in ("a", "morning")
    return f"{int(time[1]) % 12 + (0 if is_early else 12)}:{time[2] or '00'} "
