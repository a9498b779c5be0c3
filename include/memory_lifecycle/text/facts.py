"""The details that a rewrite must neither lose nor invent: numbers, dates and names."""

import calendar
import re
from functools import lru_cache

from memory_lifecycle.text.numerals import MONTHS, in_digits
from memory_lifecycle.text.words import CJK, STOP_WORDS, stem


def synonyms(groups: str) -> dict[str, str]:
    """Maps each word of a comma-separated group to the group's first."""
    return {word: group.split()[0] for group in groups.split(",") for word in group.split()}


NUMBER = re.compile(r"(?:(?<![\w)%-])-)?\d+(?:,\d{3}(?!\d))*(?:[.,:/]\d+)*")
CURRENCIES = synonyms(
    """dollar $ usd buck 美元 ドル 달러, euro € eur 欧元 ユーロ 유로, pound £ gbp lb, yen ¥ jpy 円 日元,
    yuan cny rmb 元 块, won ₩ krw 원, rupee ₹ inr, franc chf, percent % パーセント 퍼센트"""
)
UNITS = CURRENCIES | synonyms(
    """second sec 秒 초, minute min 分钟 分 분, hour hr h 小时 个小时 時間 시간, day 天 日間, night, week 周 週間 주,
    month 个月 ヶ月 か月 개월 달, year yr 年 岁 歳 년 살, mg milligram 毫克, mcg microgram, g gram 克, oz ounce,
    kg kilo kilogram 公斤, ml milliliter millilitre, l liter litre, gallon, cup, tsp teaspoon, tbsp tablespoon, mm,
    cm, m meter metre 米, km kilometer kilometre 公里, inch inche, foot feet ft, mile mi, mph, kb, mb megabyte,
    gb gigabyte, tb terabyte, mbps, gbps, ms millisecond, celsius °c, fahrenheit °f, cent"""
)
MEASURE = re.compile(
    rf"([$€£¥₩₹]|\b(?:usd|eur|gbp|chf) ?)?({NUMBER.pattern})(?=[ -]?"
    rf"({'|'.join(sorted((unit for unit in UNITS if not unit.isascii()), key=len, reverse=True))}|[%$]|[a-z]+)?)"
)

DATE_WORDS = {name.lower(): name.lower() for name in [*MONTHS, *calendar.day_name] if name != "May"} | synonyms(
    """today 今天 今日 오늘, tomorrow 明天 明日 내일, yesterday 昨天 昨日 어제, weekend 周末 週末 주말,
    weekday workday 工作日 平日 평일, morning 早上 上午 早晨 午前 朝 아침 오전, afternoon 下午 午後 오후,
    evening tonight 晚上 每晚 夜 晩 저녁 밤, midnight, spring 春 봄, summer 夏 여름, autumn fall 秋 가을,
    winter 冬 겨울, monday 周一 星期一 月曜 월요일, tuesday 周二 星期二 火曜 화요일, wednesday 周三 星期三 水曜 수요일,
    thursday 周四 星期四 木曜 목요일, friday 周五 星期五 金曜 금요일, saturday 周六 星期六 土曜 토요일,
    sunday 周日 周天 星期日 星期天 日曜 일요일, hourly,
    night nightly, daily 每天 毎日 매일, weekly 每周 毎週 매주,
    fortnightly biweekly, monthly 每月 每个月 毎月 매달 매월, quarterly,
    yearly annual annually 每年 毎年 매년, 今年 올해, 去年 昨年 작년 지난해,
    明年 来年 내년, 下周 来週, 上周 先週, 下个月 来月, 上个月 先月, ago, 다음, 지난,
    monday lundi lunes, tuesday mardi martes, wednesday mercredi miércoles, thursday jeudi jueves,
    friday vendredi viernes, saturday samedi sábado, sunday dimanche domingo"""
)
SHORT_DATE_WORDS = {name[:3]: name.lower() for name in [*MONTHS, *calendar.day_name]} | {
    "Sept": "september",
    "Tues": "tuesday",
    "Thurs": "thursday",
}
_SPACED = "|".join(word for word in DATE_WORDS if word.isascii())
_UNSPACED = "|".join(word for word in DATE_WORDS if not word.isascii())
DATE_WORD = re.compile(rf"\b(?i:({_SPACED})s?)\b|\b({'|'.join(SHORT_DATE_WORDS)})\b|(?=({_UNSPACED}))", re.ASCII)
RELATIVE = re.compile(rf"\b(this|next|last|every other|early|mid|late)[ -](?=(week|month|year|night|day|{_SPACED})\b)")
PERIOD = re.compile(r"(?:\b(?:per|every|each|an?) |/)(second|minute|hour|day|night|week|month|quarter|year)\b(?! ago)")
# "Every Tuesday" is weekly, and "each morning" daily, whether or not the text says so.
IMPLIED = {
    "weekly": {name.lower() for name in calendar.day_name} | {"weekend"},
    "daily": {"morning", "evening", "night"},
}

WORD = re.compile(rf"[\u30a1-\u30fc]{{2,}}|\d++(?=[a-zA-Z]{{2}})|[^\W_{CJK}]+(?:\+\+|#)?")
IDENTIFIER = re.compile(
    r"https?://[^\s\"<>]*\w|(?<![\w.+@-])(?:[\w.+-]*@[\w.-]*\w|[a-z]{2,}(?:[._]\w{2,})+|[a-z]+(?:-[a-z]+)+-\d\w*)",
    re.ASCII,
)
NOT_NAMES = STOP_WORDS | CURRENCIES.keys() | {"mr", "mrs", "ms", "dr", "ユーザー"}
# At the start of a sentence a capital proves nothing, so any word there counts as a name unless it is one of these.
COMMON_OPENERS = frozenset(
    map(
        stem,
        """ask assistant agent avoid customer client dislike drink drive eat enjoy favorite favourite favor favour go
        hate hold keep like live love make need own pay person plan play prefer read run speak spend spent take think
        travel use want work apart aside along alongside outside overall instead plus due thanks under around among
        despite except unlike until upon within last next often sometimes require request choose expect wish book order
        check help find found buy bought send sent give gave say tell told try seek look stay visit watch listen
        write train offer open close cook shop sleep wear walk swim follow value save start stop set add
        suggest confirm explain show provide include verify using goes
        born fond keen fan new regular""".split(),  # noqa: SIM905
    )
)
BEFORE_AN_OBJECT = re.compile(r"\W*\w+ (?:the|an?|their|his|her|them|it|up|out|other)\b")
SENTENCE_END = re.compile(r"(?<!\b[DM]r)(?<!\bMs)(?<!\bMrs)[.!?:;]\s|\n")


def numbers(text: str) -> frozenset[str]:
    """Written one way, so that `two`, `2` and `2.00` are equal. Currencies count too."""
    found = measures(text)
    return frozenset(number for number, _ in found) | {unit for _, unit in found if unit in CURRENCIES}


@lru_cache(16)
def measures(text: str) -> tuple[tuple[str, str], ...]:
    """Each number with its unit, or else with the word after it."""
    found = []
    for symbol, number, after in MEASURE.findall(in_digits(text).lower()):
        word = symbol.strip() or after
        found.append((canonical(number), UNITS.get(word) or UNITS.get(word.removesuffix("s"), word)))
    return tuple(found)


def canonical(number: str) -> str:
    number = re.sub(r",(?=\d{3}(?!\d))", "", number)
    return re.sub(r"^0(?=\d(?!\d))|(\.00?|:00)$|(?<=\.\d)0$", "", number)


@lru_cache(16)
def dates(text: str) -> frozenset[str]:
    """Months, weekdays, seasons, periods and words such as `tomorrow`. Days and years are among the numbers."""
    text = in_digits(text)
    found = {date_word("".join(groups)) for groups in DATE_WORD.findall(text)}
    found |= {" ".join(phrase) for phrase in RELATIVE.findall(text.lower())}
    found |= {
        DATE_WORDS.get(f"{period}ly".replace("dayly", "daily"), period) for period in PERIOD.findall(text.lower())
    }
    return frozenset(found)


def missing_dates(text: str, other: str) -> frozenset[str]:
    present = dates(other)
    return dates(text) - present - {period for period, parts in IMPLIED.items() if parts & present}


def date_word(word: str) -> str:
    """Empty for any other word."""
    lower = word.lower()
    return SHORT_DATE_WORDS.get(word) or DATE_WORDS.get(lower) or DATE_WORDS.get(lower.removesuffix("s"), "")


@lru_cache(16)
def names(text: str) -> frozenset[str]:
    """Capitalised words, katakana words, addresses and identifiers."""
    text = in_digits(text)
    found = set(IDENTIFIER.findall(text.casefold()))
    for sentence in SENTENCE_END.split(text):
        for position, word in enumerate(WORD.findall(sentence)):
            if _looks_like_a_name(word) and not (position == 0 and _merely_opens(word, sentence)):
                found.add(_key(word))
    return frozenset(found)


def missing_names(text: str, other: str) -> frozenset[str]:
    """The names of `text` that `other` lacks, in any case and in any position."""
    other = in_digits(other)
    present = set(map(_key, WORD.findall(other))) | set(IDENTIFIER.findall(other.casefold()))
    common = {stem(word)[:6] for word in set(WORD.findall(other)) if word.islower()}
    return frozenset(name for name in names(text) - present if stem(name)[:6] not in common or not name.isalpha())


def _key(name: str) -> str:
    """`PDFs` is the plural of `PDF`."""
    return (name[:-1] if name[-1] == "s" and name[:-1].isupper() and len(name) > 2 else name).casefold()


def _looks_like_a_name(word: str) -> bool:
    if word in ("US", "IT"):
        return True
    is_marked = word != word.lower() or "\u30a1" <= word[0] <= "\u30fc"
    is_measure = len(word) > 1 and word.lower() in UNITS
    return is_marked and word.casefold() not in NOT_NAMES and not date_word(word) and not is_measure


def _merely_opens(word: str, sentence: str) -> bool:
    is_inflected = len(word) > 6 and word.endswith(("ing", "ed", "ally", "tly", "ely", "rly", "tion"))
    return is_inflected or stem(word.casefold()) in COMMON_OPENERS or bool(BEFORE_AN_OBJECT.match(sentence))
