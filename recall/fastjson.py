"""JSON for the per-call path, where importing `json` (and with it `re`) would double the start-up time."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_int = int
    parse_float = parse_constant = float


def loads(text: str) -> "Any":
    """Parse one JSON value, or raise ValueError."""
    text = text.strip("\ufeff \t\r\n")
    try:
        from _json import make_scanner

        value, end = make_scanner(_Options)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:
        pass  # The bare scanner may be absent, and fails differently in each Python version: let `json` decide.
    import json

    try:
        return json.loads(text)
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None


def dumps(value: object) -> str:
    """ASCII JSON, so that no locale and no lone surrogate can garble it."""
    try:
        from _json import encode_basestring_ascii, make_encoder

        encode = make_encoder(None, _refuse, encode_basestring_ascii, None, ": ", ", ", False, False, True)
        return "".join(encode(value, 0))
    except Exception:
        import json  # As in `loads`, it has the last word.

        return json.dumps(value)


def _refuse(value: object) -> None:
    raise TypeError(f"{type(value).__name__} is not JSON")
