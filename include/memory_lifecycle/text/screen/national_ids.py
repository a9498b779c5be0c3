"""The numbers by which states know people, found by their names. Their layouts are too many and too plain to go by."""

import re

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


def could_be_one(found: re.Match[str]) -> bool:
    """It has six digits, or is a code such as an Indian PAN; and it is no round sum, nor a day of expiry."""
    is_code = len(found["letters"]) >= 5 and found["letters"].isalpha()
    is_other = _DATE.fullmatch(found["digits"]) or _ROUND.fullmatch(found["digits"])
    return (is_code or sum(map(str.isdecimal, found["digits"])) >= 6) and not is_other
