"""The forms that a record's text takes. Applications parse them, so a rewritten record must keep its own."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

TAG = re.compile(r"</?[A-Za-z][\w-]*(?:\s[^<>]*)?/?>")
HEADING = re.compile(r'<topic name="([^"<>]*)">')
TOPIC = re.compile(r'<topic name="([^"<>]*)">([^<]*)</topic>')
TOPICS = re.compile(r'(?:\s*<topic name="[^"<>]*">[^<]*</topic>)+\s*')
PARSED = re.compile(r'<.*>|\[\s*["{].*\]', re.DOTALL)
HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
# The service begins many summaries and facts with the time at which they were said. Any other may be an appointment.
STAMP = re.compile(
    r"\b[Aa]t timestamp:? \d{10,13}(?: \([\dTZ:.+ -]{10,32}\))?,?"
    r"|^[ \t]*(?:On|At) \d{4}-\d\d-\d\d(?:T|,? (?:at )?)\d\d?:\d\d(?::\d\d)?(?:Z| ?(?:UTC|[AaPp][Mm]))?,"
    r"(?= (?:the )?(?:user|assistant) (?:said|asked|greeted|thanked|told|mentioned|stated|replied|responded)\b)",
    re.MULTILINE,
)
MAIN_FIELDS = ("preference", "hints", "situation")  # of a preference, a reflection and an episode


def mended(text: str) -> str:
    """JSON can hold half of an emoji, as when a writer cuts a text short. UTF-8 cannot, so it becomes U+FFFD."""
    return text if text.isascii() else HALF_A_CHARACTER.sub("\ufffd", text)


def as_object(text: str) -> dict[str, Any] | None:
    if not text.lstrip().startswith("{"):
        return None
    try:
        return dict(json.loads(text))
    except (ValueError, RecursionError):
        return None


def _alone(text: str) -> str | None:
    """The object of a JSON array that has nothing else, as the service writes some preferences."""
    text = text.strip()
    return text[1:-1] if text.startswith("[") and text.endswith("]") and as_object(text[1:-1]) else None


def form(text: str) -> str:
    """Describes the form, in words that the model is given too. Equal forms have equal descriptions."""
    if (fields := as_object(text)) is not None:
        types = {str: "string", list: "array", dict: "object", bool: "boolean", type(None): "null"}
        return "JSON object with " + ", ".join(
            f"{key} ({types.get(type(fields[key]), 'number')})" for key in sorted(fields)
        )
    if TOPICS.fullmatch(text):
        return 'sibling <topic name="..."> elements'
    return "other" if text.lstrip().startswith(("<", "{", "[", "```")) else "plain sentences"


def in_form_of(original: str, text: str) -> str:
    """Puts plain sentences into the form of the record that they correct. Its other fields may be wrong too, so go.

    Lines that are labelled as `readable` shows them go each to its own field.
    """
    if inner := _alone(original):
        return f"[{in_form_of(inner, _alone(text) or text)}]"
    if form(text) == form(original):
        return text
    if typed := _labelled(list(fields_of(original)), text):
        return with_fields(original, typed)
    if (fields := as_object(original)) and as_object(text) is None:
        main = next((key for key in [*MAIN_FIELDS, *fields] if isinstance(fields.get(key), str | list)), "text")
        kept = {
            k: type(v)() if isinstance(v, str | list | dict) and k != "categories" else v for k, v in fields.items()
        }
        return json.dumps(kept | {main: [text] if isinstance(fields.get(main), list) else text}, ensure_ascii=False)
    if TOPICS.fullmatch(original) and not TAG.search(text):
        return f'<topic name="Correction">{html.escape(text, quote=False)}</topic>'
    if fields or PARSED.fullmatch(original.strip()):
        raise ValueError(
            "applications parse this record, so the text needs its form: the same JSON keys, or its markup"
        )
    return text


def prose(text: str) -> str:
    """What a record says, without the keys and tags that every record of its kind has."""
    if (fields := as_object(text)) is not None:
        return "\n".join(_values(fields))
    return html.unescape(TAG.sub("\n", text)) if text.lstrip().startswith("<") else text


def fields_of(text: str) -> dict[str, str]:
    """The keys of JSON or the topics of a summary, each with what it says. Any other text has none."""
    if fields := as_object(_alone(text) or text):
        shown = {mended(key.replace("_", " ")): "; ".join(_values(value)) for key, value in fields.items()}
        return shown if len(shown) == len(fields) else {}
    topics = {html.unescape(name): html.unescape(said).strip() for name, said in TOPIC.findall(text)}
    return topics if TOPICS.fullmatch(text) and len(topics) == len(headings(text)) else {}


def with_fields(original: str, typed: Mapping[str, str]) -> str:
    """The way back from `fields_of`. A field that is left out is emptied."""
    if inner := _alone(original):
        return f"[{with_fields(inner, typed)}]"
    shown = fields_of(original)
    if not (fields := as_object(original)):
        topics = {html.escape(name): html.escape(typed[name], quote=False) for name in shown if typed.get(name)}
        return "\n".join(f'<topic name="{name}">{said}</topic>' for name, said in topics.items())
    for key, name in zip(list(fields), shown, strict=True):
        if (said := typed.get(name, "")) != shown[name]:
            fields[key] = _like(fields[key], said)
    return json.dumps(fields, ensure_ascii=False)


def _like(value: Any, said: str) -> Any:
    if isinstance(value, str) or (value is None and said):
        return said
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return [item.strip() for item in said.split(";") if item.strip()]
    if not said:
        return type(value)() if isinstance(value, list | dict) else None
    with suppress(ValueError, RecursionError):
        parsed = json.loads(said.lower() if isinstance(value, bool) else said)
        if form(json.dumps({"": parsed})) == form(json.dumps({"": value})):
            return parsed
    raise ValueError("a field that holds a number, a truth value or an object must be given as JSON of that type")


def _labelled(names: list[str], text: str) -> dict[str, str]:
    """Empty unless the text begins with one of these labels."""
    label = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    before, *parts = re.split(rf"(?im)^[ \t]*({label}):", text) if names else [text]
    known = {name.casefold(): name for name in names}
    typed = {known[name.casefold()]: said.strip() for name, said in zip(parts[::2], parts[1::2], strict=True)}
    if 2 * len(typed) < len(parts) or (typed and before.strip()):
        raise ValueError("the text has a field twice, or words before its first field; give each field once")
    return typed


def readable(text: str) -> str:
    """JSON and topics as lines of prose."""
    return "\n".join(f"{name}: {said}" for name, said in fields_of(text).items()) or text


def gist(text: str) -> str:
    """Its prose, less the service's boilerplate: when it was said, and the set phrases of a preference's `context`."""
    fields = as_object(text.strip().removeprefix("[").removesuffix("]"))
    if fields and fields.get("preference"):
        return "\n".join(_values(fields | {"context": None}))
    return unstamped(prose(text))


def unstamped(said: str) -> str:
    return STAMP.sub("", said) if "timestamp" in said or ":" in said else said


def headings(text: str) -> list[str]:
    """The names of a summary's topics, which `prose` leaves out."""
    return [html.unescape(name) for name in HEADING.findall(text)]


def _values(root: Any) -> Iterator[str]:
    pending = [root]  # no recursion: a record can nest as deeply as the parser allows
    while pending:
        node = pending.pop()
        if isinstance(node, dict | list):
            pending += reversed(node.values() if isinstance(node, dict) else node)
        elif node is not None:
            yield mended(str(node))
