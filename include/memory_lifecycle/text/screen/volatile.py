"""Statements that a system can look up and that will soon be false: balances, statuses and countdowns."""

from memory_lifecycle.text.screen.clues import Rule

_COUNT = r"\b(?:\d[\d,.]{0,12}|an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|few|several)"
_SUM = r"(?:[$€£¥] ?\d|\d[\d,.]{0,12} ?(?:dollars|euros|pounds|usd|eur|gbp|points|miles|credits))"
_TIME = r"(?:more |business |working )?(?:minute|hour|day|week)s?"
_NEARBY = r"[^.;!?\n]{0,40}?"
# "Wants an alert when the order is delayed" is a lasting preference.
_CONDITION = Rule("when|if |once|until|unless", r"\b(?:when(?:ever)?|if|once|until|unless)\b[^.;,!?\n]{0,60}$")
_THING = (
    r"\b(?:order|package|parcel|shipment|delivery|ticket|case|claim|refund|payment|transfer|invoice|application|request"
    r"|flight|train|account|card|subscription|booking|repair|server|service|(?:web)?site|build|deployment|return)"
)
_STATE = (
    r"(?:pending|processing|in transit|in progress|on hold|on its way|out for delivery|delayed|overdue|awaiting"
    r"|waiting (?:for|on)|(?:under|in) review|being \w{2,12}ed|open(?! (?:late|on|until|from|at|all)\b)"
    r"|unresolved|unpaid|locked|suspended|frozen|down"
    r"|offline|backordered|queued|running late|shipped|dispatched|escalated|stuck)\b"
)

RULES = [
    Rule(
        "balance",
        rf"(?<!life )\bbalance\b(?! of \d+ (?!dollars|euros|pounds|points))(?: (?:on|in|of|for){_NEARBY})?"
        r"(?: (?:is|was|of|stands at|now|currently)|\"?:){1,3}"
        rf" \"?(?:about |only )?(?:-?[$€£¥]? ?\d|zero|negative)|{_SUM}[\d,.]{{0,12}} (?:\w{{1,12}} )?balance",
    ),
    Rule(
        " left|remaining| to go",
        rf"(?:(?:{_COUNT} {_TIME}|{_COUNT} months?|\d ?(?:%|[gm]b)|[$€£¥]\d[\d,.]{{0,12}})"
        rf"(?: of(?: \w{{1,12}}){{1,2}})?"
        rf"|\b(?:has|have|only|with|are) {_COUNT}(?: (?!who|that)[a-z]{{1,12}}){{0,3}}?) (?:left|remaining|to go)"
        r"(?=[.,;!\"<]|$| (?:on|in|of|to|until|before|this|for|and)\b)",
    ),
    Rule(
        "owe|point|credit|available|currently has|now has",
        rf"\b(?:owes?|(?:currently|now) has) {_SUM}|\bhas \d[\d,]{{0,12}} (?:\w{{1,12}} )?(?:points|credits)\b"
        rf"|\bhas {_SUM}[\d,.]{{0,12}} (?:available|(?:in|of) (?:\w{{1,12}} )?credit)",
    ),
    Rule(
        "minute|hour|day|week|tomorrow|tonight",
        r"\b(?:expir(?:es?|ing)|ends|due|arriv(?:es?|ing)|renews|starts|closes|leaves|deadline is|expected|scheduled)"
        rf" (?:for |by )?(?:in (?:{_COUNT} ){{1,2}}{_TIME}|today|tomorrow|tonight|(?:this|next) week)\b"
        rf"|\b(?:is|has|have)\b{_NEARBY}(?<!after) (?:tomorrow|later today)\b",
    ),
    Rule(
        " is | are |has |remains",
        rf"{_THING}\b{_NEARBY} (?:is|are|remains|has(?: been| not| not yet)?)"
        rf" (?:still |currently |now |temporarily )?{_STATE}",
    ),
    Rule("status", rf"\bstatus(?: of{_NEARBY})?(?: is|\"?:) \"?(?:still |currently |now )?{_STATE}"),
    Rule(
        "stock|queue|wait|battery|right now|has used",
        r"\b(?:is|are|currently) (?:back in|out of) stock\b|\b\d{1,6} (?:\w{1,12} )?in stock\b"
        r"|\d(?:st|nd|rd|th)? (?:in|on) the (?:\w{1,12} )?(?:queue|wait ?list|waiting list)|\bbattery is at \d"
        r"|\b(?:is|am|'m) (?:currently |still )waiting (?:for|on)\b|\bhas used \d[\d.]{0,5} ?(?:%|[gm]b|of) "
        r"|\b(?:is|am|'m) (?:at|in|on) [a-z ]{1,30} right now\b",
    ),
    Rule(
        "余额|剩|残|잔액|남았"
        r"|配送中|处理中|审核中|処理中|審査中|배송 중|처리 중",
        r"(?:余额|残高|잔액|还剩|剩余|残り).{0,4}[\d一二两三四五六七八九十]|\d.{0,4}남았"
        r"|配送中|处理中|审核中|処理中|審査中|(?:배송|처리) 중",
    ),
]


def is_volatile(lower: str) -> bool:
    return any(
        not _CONDITION.finds(lower[max(0, found.start() - 70) : found.start()])
        for rule in RULES
        for found in rule.matches(lower)
    )
