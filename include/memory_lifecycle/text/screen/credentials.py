"""Keys and tokens by their issuer's format, and any other secret by the words that introduce it."""

import re

from memory_lifecycle.text.screen.clues import Rule

ISSUED = Rule(
    "_|-|AKIA|ASIA|AIza|eyJ|SG.|hooks.slack",
    r"(?<![\w-])(?:A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}|gh[pousr]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}"
    r"|xox[abeprs]-\d[\w-]{15}|[sr]k_(?:live|test)_\w{16}|whsec_\w{24}|sk-(?=[\w-]{0,40}\d)(?=[\w-]{0,40}[A-Z])[\w-]{24}"
    r"|(?:hf|npm)_[A-Za-z0-9]{30}|pypi-Ag[\w-]{30}|SG\.[\w-]{20,30}\.[\w-]{30}|eyJ[\w-]{8,}+\.eyJ[\w-]{8})"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY|hooks\.slack\.com/services/T\w{6,12}/B\w{6,12}/\w{16}",
)
IN_A_REQUEST = Rule(
    "://|bearer |basic ",
    r"://[^\s:/@]{0,64}:(?P<password>[^\s/@]{3,128})@|(?:\bbearer|authorization: basic) (?P<token>[\w.~+/=-]{16,200})",
)

_OF_SOMETHING = r"(?: (?:for|to|of|on|at)(?: [\w'.@-]{1,30}){1,4}?(?=[:=]| (?:is|was|to)\b))?"
_IS = r"(?P<link>[\"']? ?[:=] ?| (?:is|was|to|as|ist|es|est)(?: now| still)?:? | ?(?:是|为|は|[는은]):? ?| )"
PASSWORD = Rule(
    "pass|pwd|contraseña|密码|パスワード|비밀번호",
    r"(?:(?<![a-z])(?:pass(?:word|wort|phrase|code|wd)|pwd|mot de passe|contraseña)|密码|パスワード|비밀번호)"
    rf"{_OF_SOMETHING}{_IS}(?=(?P<quote>[\"'`“]?)(?P<value>[!#-&(-;=?-_a-~]{{4,64}})(?P<more> \w)?)",
)
KEY = Rule(
    "key|token|secret",
    r"(?:(?:api|access|secret|private|account|licen[sc]e|signing|encryption)[ _-]?key|token|secret)"
    rf"{_OF_SOMETHING}{_IS}(?=[\"'`]?(?P<value>[\w+/=.-]{{12,200}}))",
)
CODE = Rule(
    "pin|code|otp|验证码|暗証番号",
    r"(?:\b(?:pin|otp|(?:verification|one-time|2fa|mfa|backup|recovery|door|gate|alarm|access|login|lockbox|garage)"
    r" code|code(?= (?:for|to) [a-z' ]{0,20}(?:door|gate|alarm|safe|lockbox|garage)\b)"
    rf")(?: number)?|验证码|暗証番号){_OF_SOMETHING}{_IS}[\"']?\d{{3,4}}[ -]?\d{{1,4}}\b",
)
PLACEHOLDER = re.compile(r"^[$<{\[%(]\D*$|^[*x.#]+$|redacted|your[_-]|^arn:|://|^/|^os\.|^process\.|\(\)?$")
ABOUT_A_PASSWORD = re.compile(
    r"""[a-z]+(?:ed|ing|ly|ble|less|ive)|weak|strong|wrong|incorrect|correct|invalid|valid|long|short|secure|insecure
    |safe|unsafe|unknown|unique|empty|blank|lost|forgotten|stolen|hidden|reset|same|different|simple|complex|fine
    |none|null|true|false|string|optional|mandatory|temporary|private|secret|anyone|others|them|work|login|again
    |1password|\d+-\w+|[a-z]+(?:-[a-z]+){1,2}""",
    re.VERBOSE,
)


def has_credential(text: str, lower: str) -> bool:
    return (
        ISSUED.finds(text)
        or CODE.finds(lower)
        or any(map(_is_password, PASSWORD.matches(lower)))
        or any(_is_random(found["value"]) for found in KEY.matches(lower))
        or any(
            not PLACEHOLDER.search(found["password"]) if found["password"] else _is_random(found["token"])
            for found in IN_A_REQUEST.matches(lower)
        )
    )


def _is_password(found: re.Match[str]) -> bool:
    value = found["value"].rstrip(".,;:!?)")
    if len(value) < 4 or PLACEHOLDER.search(value) or ABOUT_A_PASSWORD.fullmatch(value):
        return False
    if found["quote"] or re.search(r"[\d!@#$%^&*]", value):
        return found["link"] != " " or not value.isdigit()
    # A plain word counts where it ends the statement: "the password is sunflower", but not "is kept in a vault".
    return found["link"] not in (" ", " to ") and not found["more"]


def _is_random(value: str) -> bool:
    """Letters and digits that keep alternating, as they do not in `prod-api-key-2024`."""
    return len(re.findall(r"[a-z]\d|\d[a-z]", value)) >= 3 and not PLACEHOLDER.search(value)
