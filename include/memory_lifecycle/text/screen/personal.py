"""E-mail addresses, and card, account and phone numbers: by shape, check digits and the words before them."""

import re

from memory_lifecycle.text.screen.clues import Rule

# Nothing else goes by these names, so a few words may stand before the number.
_PLAIN = r"""
    (?:national|social)[ _-](?:insurance|security|service|identi\w+|regist\w+)
    |(?:national|citizen\w*|resident\w*|personal|tax\w*|fiscal|health|identi\w+|id|voter\w*|insurance|individual|revenue)
        [ _-](?:\w+\ ){0,2}(?:n[uo]m[bm]er|no|num|id|code|card|ref\w*)
    |(?:driver'?s?'?|driving|dvla)\ licen[cs]e|passport|pasaporte|passaporte|passeport|reisepass\w*|medicare
    |emirates\ id|permanent\ account|pessoas?\ f[ií]sicas?|registro\ de\ poblaci[oó]n|rol\ [uú]nico|sécu|idnr|personnr
    |ssn|itin|nino|nhs|ppsn|utr|tfn|ohip|nif|dni|cpf|cnh|curp|rfc|cuil|cuit|bsn|pesel|ahv|avs|cpr|hetu|cnp|oib|jmbg|egn
    |amka|afm|snils|tckn|aadhaa?r|nric|hkid|mykad|cnic|rrn|iqama|bvn|cccd|ktp|npwp|nuss|insee
    |c[eé]dula|seguridad\ social|seguro\ social|s[eé]curit[eé]\ sociale|assurance\ sociale|num[eé]ro\ fiscal
    |codice\ fiscale|contribuinte|identidade?|steuer-?(?:id|n)\w*|\w{0,20}(?:versicherungsn|ausweis)\w*|burgerservice\w*
    |rijksregister\w*|personn?umm\w+|fødselsnummer|henkilötunnus|kennitala|rodné\ číslo|kimlik|teudat\ zehut
    |身份证|身分證|身份證|护照|護照|マイナンバー|個人番号|免許証|旅券|주민등록|주민번호|여권
    |снилс|инн|паспорт|आधार|الهوية
"""
# These are ordinary words too, in one language or another, so the number must follow at once.
_AMBIGUOUS = "sin|ni|nie|nin|nic|nid|nik|nip|nir|nit|nss|pan|pps|tin|ein|rut|rg|cin|cni|ird|nhi|ic|fin|dl|sss|eid"
_LINK = r"""[\s_(),:\#="'.-]|number|no\b|card|is\b|was\b|as\b|es\b|est\b|é|ist\b"""

NAMED = re.compile(
    rf"""(?<![a-z])(?P<words>
        (?:{_PLAIN})(?![a-z])(?:[^\d.;!?\n]|(?<=n[or])\.|(?<=\bn)\.){{0,30}}?\n?
        |(?:{_AMBIGUOUS})(?:{_LINK}){{1,9}}
    )
    (?<![a-z\d$€£¥+])(?P<letters>(?:[a-z]{{1,6}}[ -]?)??)(?P<digits>\d(?:[ ./-]?\d|[a-z]{{1,6}}(?=\d)){{3,24}}+)
    [a-z]{{0,3}}(?![a-z\d%€]|\ ?(?:euros?|dollars?|pounds?|pesos|usd|eur|gbp|steps)\b)""",
    re.VERBOSE,
)
_DATE = re.compile(r"(?:\d\d?[./-])?\d\d?[./-](?:19|20)?\d\d|(?:19|20)\d\d[./-](?:\d\d?[./-]\d\d?|\d\d|20\d\d)")
_ROUND = re.compile(r"[1-9]\d{0,3}(?:[ .]?000)+")
EMAIL = Rule(
    "@|[at]|(at)",
    r"(?<![\w.+%/@-])(?<!ssh )(?!git@)[\w.+%'-]{1,64}+(?:@| ?[\[(]at[\])] ?)"
    r"(?:[a-z0-9-]{1,63}+(?:\.| ?[\[(]dot[\])] ?)){1,6}(?!(?:png|jpe?g|gif|svg|webp|local|internal|service)\b)"
    r"[a-z]{2,24}\b(?![.-]\w|:[\w/~])",
)
URL_USER = re.compile(r"://[^\s/]*:$")

SEVERAL_DIGITS = re.compile(r"\d\d[ .-]?\d")
CARD_CODE = Rule(
    "cvv|cvc|security code", r"\b(?:cv[vc]2?|security code)(?: (?:on|of|for)[a-z' ]{1,30})?(?: is|:)? ?\d{3,4}\b"
)
CARD = re.compile(
    r"(?<![\w.+-])(?:\d{13,19}|\d{4}[ .-]\d{6}[ .-]\d{4,5}|\d{3}(?:[ -]\d{3}){4}|\d{5} \d{5} \d{5}"
    r"|(?<!\d{4} )\d{4}([ .-])\d{4}\1\d{4}\1(?:\d{4}(?! \d{4}\b)|\d{1,3}))(?!\w|[.-]\d)",
    re.ASCII,
)
ISSUER = re.compile(
    r"4\d{12}(?:\d{3}){0,2}|(?:5[0-8]|2[2-7]|35|6\d)\d{14,17}|3[47]\d{13}|(?:1800|2131)\d{11}|3[068]\d{12}"
)
IBAN = re.compile(r"\b[a-z]{2}\d\d(?=((?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?)\b)", re.ASCII)
NUMBER = re.compile(
    r"(?<![\w$€£¥+/=-])(?<!\d[.,:])[a-z]{0,2}\+?\(?\d(?:(?:[ .-]|\) ?-?| ?\()?\d){5,}+(?!\w|[-:]\w)", re.ASCII
)
DATE = re.compile(r"(?:19|20)\d\d[.-]\d\d?[.-]\d\d?|\d\d?[.-]\d\d?[.-](?:19|20)\d\d|(?:19|20)\d\d-(?:19|20)\d\d")
NATIONAL_ID = re.compile(r"(?!000|666|9)\d{3}-\d\d-\d{4}|\d{6}-[1-4]\d{6}")
PLAINLY_A_PHONE = re.compile(
    r"\+[1-9][\d ().-]+|(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([ .-])\d{3}\1)\d{4}"
    r"|\(?0[1-9]\d{0,3}\)?[ -]\d{3,4}[ -]?\d{3,4}|0[1-9](?:[ .]\d\d){4}|07\d{9}"
)

REACH = 48
_NAMES_IT = r"(?:[ _-]?(?:number|no\b\.?|id|code|ref\w*|is|was|[#:=\"']|号码?|番号|번호|[是为は는은])){0,5} ?$"
# Any of these just before a number says that it is something else, whatever its shape.
SOMETHING_ELSE = re.compile(
    r"(?:\b(?:order|invoice|tracking|ticket|case|ref(?:erence)?|serial|imei|isbn|sku|part|model|version|build|booking"
    r"|confirmation|transaction|shipment|parcel|receipt|barcode|ean|upc|claim|timestamp|aws account|item|product)"
    rf"|订单|单号|注文|주문){_NAMES_IT}",
    re.ASCII,
)
CALLED_A_CARD = re.compile(
    rf"(?:\b(?:(?:credit|debit) card|visa|mastercard|amex|american express)|信用卡|银行卡){_NAMES_IT}", re.ASCII
)
CALLED_AN_ACCOUNT = re.compile(
    r"(?:\b(?:account|acct\.?|a/c|iban|routing|sort code|bsb|checking|savings|konto\w*)"
    rf"|账号|账户|口座|계좌){_NAMES_IT}"
    r"|\b(?:account|routing|security) number\b\D{0,30}$",
    re.ASCII,
)
CALLED_A_PHONE = re.compile(
    r"(?:\b(?:(?:tele|cell)?phone[ds]?|tel|mobile|cell|landline|fax|whatsapp|sms|call(?:ed|s|back)?|text(?:ed)?|dial"
    r"|ring|reach(?:ed|able)?|contact(?:ed)?|(?:my|his|her|their|user's|home|work|new) number|tel[eé]fono?|handy\w*)"
    r"(?![a-z])|电话|手机|電話|携帯|전화|휴대폰|연락처)[^\d.;]{0,30}\.? ?$",
    re.ASCII,
)


# The numbers by which states know people, found by their names. Their layouts are too many and too plain to go by.


def could_be_one(found: re.Match[str]) -> bool:
    """It has six digits, or is a code such as an Indian PAN; and it is no round sum, nor a day of expiry."""
    is_code = len(found["letters"]) >= 5 and found["letters"].isalpha()
    is_other = _DATE.fullmatch(found["digits"]) or _ROUND.fullmatch(found["digits"])
    return (is_code or sum(map(str.isdecimal, found["digits"])) >= 6) and not is_other


def has_email(lower: str) -> bool:
    return any(not URL_USER.search(_before(address)) for address in EMAIL.matches(lower))


def number_labels(lower: str) -> set[str]:
    if not SEVERAL_DIGITS.search(lower):
        return set()
    rest = NAMED.sub(lambda named: "; " if _is_national_id(named) else named[0], lower)
    found = {label for number in NUMBER.finditer(rest) if (label := _label(number[0], _before(number)))}
    if CARD_CODE.finds(lower) or any(map(_is_card, CARD.finditer(lower))):
        found.add("card")
    if rest != lower or any(map(_is_iban, IBAN.finditer(lower))):
        found.add("account")
    return found


def _label(number: str, before: str) -> str | None:
    if DATE.match(number) or SOMETHING_ELSE.search(before):
        return None
    if NATIONAL_ID.fullmatch(number) or CALLED_AN_ACCOUNT.search(before):
        return "account"
    size = len(_digits(number))
    if number[0].isalpha() or not 7 <= size <= 15 or re.fullmatch(r"\+?\d+\.\d+|\d{1,3}(?:\.\d{1,3}){3}", number):
        return None
    return "phone" if (size > 8 and PLAINLY_A_PHONE.fullmatch(number)) or CALLED_A_PHONE.search(before) else None


def _is_card(number: re.Match[str]) -> bool:
    digits, before = _digits(number[0]), _before(number)
    if CALLED_A_CARD.search(before):  # a mistyped number still gives most of the card away
        return True
    luhn = sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return luhn % 10 == 0 and bool(ISSUER.fullmatch(digits)) and not SOMETHING_ELSE.search(before)


def _is_iban(found: re.Match[str]) -> bool:
    # A short word after the number looks like its last group.
    readings = {found[1].replace(" ", ""), re.sub(r"(?: [a-z]+)+$| ", "", found[1])}
    return any(
        len(rest) >= 11 and int("".join(str(int(character, 36)) for character in rest + found[0])) % 97 == 1
        for rest in readings
    ) and not SOMETHING_ELSE.search(_before(found))


def _is_national_id(found: re.Match[str]) -> bool:
    words = found["words"] + found["letters"]
    return could_be_one(found) and not (SOMETHING_ELSE.search(words) or CALLED_A_PHONE.search(words))


def _before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - REACH) : found.start()]


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number)
