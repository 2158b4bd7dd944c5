"""Finds credentials in text, so that none is stored or shown.

Each pattern starts at a literal or at the edge of a word, and what it may scan before failing is bounded or is scanned
once, so the time is linear. A pattern is compiled only when the text holds one of its hints.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

REDACTED = "[redacted]"
EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt])|(?<=%[23][0-9A-F]))"
VALUE = r"""(?P<quote>\\?["'`])?(?P<secret>(?(quote)[^"'`\n\\]++|[^\s"'`,;&\\]++))"""
ASSIGNS = (
    r"""(?:\\?["'`*\]]){0,2}(?P<sign>[ \t]{0,8}(?::=|=>|=(?!=)|:(?!:)(?:\*\*(?= ))?)[ \t]{0,8}"""
    r"|(?: for [\w@.-]{1,40})? (?:is|was|set to|changed to):? (?:now )?)"
)
PASSWORD = r"(?:pass(?:word|wd|phrase)|(?<=[_;])(?:pass|pwd)|\bpwd(?==))"
KEY = r"(?:secret|token|credentials?|(?:api|access|account|app|auth|encryption|master|private|secret|signing)[ _-]?key)"
PLACEHOLDER = (
    r"(?i)^(?:[<\[({]|%[(s]|%\w+%|\$(?:\d$|(?-i:[A-Z_][A-Z0-9_]*|[a-z_:A-Z]+)\W*$)|!!|your|x{3}|\*+$)|\.\.\.|…|\*\*\*|\$[{(]"
    r"|\{\{|<\w+>|redacted|placeholder|change[_-]?me|[_-]here$"
    r"|^(?:(?:my_?)?pass(?:w(?:or)?d)?|pwd?|token|example|dummy|none|null|true|false|string|required|undefined)$"
)
# Where a secret is kept, rather than the secret: a variable, an attribute, a call, a path or an address.
REFERENCE = (
    r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|[A-Za-z_]+(?:\.[A-Za-z_]+\d?)+|[A-Za-z_][\w.:]*[(\[].*|(?:~|\.\.?|[A-Z]:)/.*"
    r"|/?(?:[a-z0-9_.:-]+/)+[\w.#-]*|[a-z]+://.*|(?:arn|env|file|vault):.*|\d{4}-\d\d-\d\d.*"
)
TERM = (
    r"[A-Z]?[a-z]{1,15}(?:(?:[A-Z][a-z]{2,14})+\d?)?|[A-Z]{1,15}|\d{1,4}[a-z]{0,7}|"
    r"(?i:(?:aes|argon|base|ed|es|hs|k|md|oauth|pbkdf|ps|rs|rsa|s|sha|utf|uuidv?|v|x)\d{1,5}[a-z]{0,2}|1password|auth0)"
)


def _is_wording(value: str) -> bool:
    return all(re.fullmatch(TERM, piece) for piece in re.findall(r"[^\s_./+=()-]+", value))


def _value_of(match: re.Match[str]) -> str:
    """The value without the sentence's punctuation, or "" if it only stands for a secret."""
    value = match["secret"][:200].rstrip(".:?*)]}")
    return "" if re.search(PLACEHOLDER, match["secret"][:200]) or re.fullmatch(REFERENCE, value) else value


def _is_token(match: re.Match[str]) -> bool:
    """`sk-learn-compatible-estimators` and `xoxb-your-bot-token` have a token's shape, but are words."""
    return not re.fullmatch(r"[a-z]{1,15}(?:[_-](?:[a-z]{1,15}|[A-Z]{1,15}|v?\d{1,2})){2,}", match["secret"][:200])


def _is_literal(match: re.Match[str]) -> bool:
    return not re.search(PLACEHOLDER, match["secret"][:200]) and not re.fullmatch("[A-Z]+(_[A-Z]+)+", match["secret"])


def _is_password(match: re.Match[str]) -> bool:
    value = _value_of(match)
    if len(value) < 6 or " " in value or not re.search("[!-~]", value):
        return len(value) >= 16 and "=" in match["sign"] and "password" not in value.lower()
    is_spelled_out = match["sign"] == "=" or (match["quote"] or "`") != "`"
    names_a_variable = re.fullmatch(r"(?i)[a-z_-]*(?:pass(?:word|wd)?|pwd?|hash(?:ed)?)", value)
    return (is_spelled_out and not names_a_variable) or value.isdigit() or not _is_wording(value.rstrip("!"))


def _is_key(match: re.Match[str]) -> bool:
    value = _value_of(match)
    # In a sentence, a UUID called a token is far more often a request's id.
    if re.fullmatch(r"(?i)token(?: is|:) (?:[0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8})\W*", match[0]):
        return False
    return bool(re.fullmatch(r"(?a)[\w./+=-]{10,}|(?=.*\d)[!-~]{10,}", value)) and not _is_wording(value)


class Shape(NamedTuple):
    kind: str
    hints: str
    pattern: str
    is_real: Callable[[re.Match[str]], bool] = bool


def _token(kind: str, hints: str, pattern: str) -> Shape:
    return Shape(kind, hints, f"(?a){EDGE}(?P<secret>{pattern})", _is_token)


SHAPES = (
    Shape(
        "a private key",
        "private",
        r"(?P<secret>-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:\s|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}+){0,100}+"
        r"[A-Za-z0-9+/]{16}(?:[A-Za-z0-9+/=]|\\[nr]|[ \t]*+[\r\n]\s*+| (?=\S{16}|-----END))*+"
        r"(?:-----END [A-Z0-9 ]{0,40}-----)?"
        r"|-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\r?\n|\\n| ?(?=MI|b3Bl)|\s*+\Z)[^-]{0,100}+"
        r"(?:-----END[^-]{0,40}-----)?)",
    ),
    _token("a private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    _token("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}"),
    _token("a GitLab token", "glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}"),
    _token("an AWS access key", "akia asia", r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    _token("an Anthropic API key", "sk-ant-", r"sk-ant-[\w-]{20,}"),
    _token("an API key", "sk- gsk_ xai- pplx-", r"(?<!-)sk-[\w-]{20,}|(?:gsk_|xai-|pplx-)[A-Za-z0-9]{40,}"),
    _token("a Stripe key", "k_live_ k_test_ whsec_", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    _token("a Slack token", "xox xapp-", r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}"),
    _token("a webhook's secret address", "hooks.slack.com", r"hooks\.slack\.com/services/T\w{6,}+/B\w{6,}+/\w{16,}"),
    _token("a webhook's secret address", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d{10,}+/[\w-]{30,}"),
    _token("a Google credential", "aiza ya29. gocspx-", r"AIza[\w-]{30,}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{20,}"),
    _token("a package registry token", "npm_ pypi-ag", r"npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}"),
    _token("a package registry token", "dckr_pat_ rubygems_", r"dckr_pat_[\w-]{20,}|rubygems_[0-9a-f]{40,}"),
    _token("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{30,}"),
    _token("a SendGrid key", "sg.", r"SG\.[\w-]{16,32}+\.[\w-]{16,}"),
    _token("a Vault token", "hvs. hvb.", r"hv[sb]\.[\w-]{24,}"),
    _token(
        "a service token",
        "_v1_ shpat_ shpss_ lin_api_ ntn_ sbp_ glsa_ dapi sntrys_ atatt3 tskey-",
        r"(?:do[opr]_v1_|shp(?:at|ss)_|lin_api_|ntn_|sbp_|glsa_)[A-Za-z0-9]{32}\w*|dapi[0-9a-f]{32}"
        r"|(?:sntrys_|ATATT3|tskey-)[\w=-]{30,}",
    ),
    _token("a JSON Web Token", "eyj", r"(?<![_-])eyJ[\w-]{8,2000}+\.[\w-]{8,}+\.[\w-]*"),
    Shape("a password in a URL", "://", r"://[^\s/:@]{0,100}+:(?!\d+[?#,\"])(?P<secret>[^\s/]{1,200})@", _is_literal),
    Shape("a token in a URL", "://", r"https?://(?P<secret>[A-Za-z0-9]{32,200}+)@(?![\w.]*sentry)"),
    Shape("a signed URL", "sig= signature=", rf"(?i)[?&](?:sig|x-amz-signature|x-goog-signature)={VALUE}", _is_literal),
    Shape(
        "a password in a command",
        "curl",
        r"""curl [^\n]{0,200}?(?<= )(?:-u|--user)[ =]["']?[^\s:]{1,100}+:(?P<secret>[^\s"'`]{4,})""",
        _is_literal,
    ),
    Shape(
        "a password in a command",
        "mysql sshpass",
        r"""(?:mysql[a-z]{0,5} [^\n]{0,200}?(?<= )-p|sshpass -p ?)["']?(?P<secret>[^\s"'`]{4,})""",
        _is_literal,
    ),
    Shape(
        "a password in a command",
        "redis-cli login",
        r"""(?:redis-cli [^\n;|&]{0,200}?(?<= )-a|(?:docker|podman|az|oc) login [^\n;|&]{0,200}?(?<= )-p)"""
        r""" ["']?(?P<secret>[^\s"'`]{4,})""",
        _is_literal,
    ),
    Shape("an authorization header", "bearer basic token", rf"(?i)(?:bearer|: ?basic|: ?token) {VALUE}", _is_key),
    Shape("a password", "pass pwd", f"(?i){PASSWORD}{ASSIGNS}{VALUE}", _is_password),
    Shape("a password", "</pass", r"(?i)<password(?P<sign>>)(?P<quote>)(?P<secret>[^\s<]{1,200}+)</", _is_password),
    Shape("a password", "--pass", f"--(?:{PASSWORD}|pass)(?P<sign> |=)(?!-){VALUE}", _is_password),
    Shape("a password", "-pass", f"--[a-z]{{1,12}}-{PASSWORD}(?P<sign> )(?!-){VALUE}", _is_password),
    Shape("a key or token", "secret token key credential", f"(?i){KEY}(?:_base)?{ASSIGNS}{VALUE}", _is_key),
    Shape("a key or token", "secret token key", f"--(?:[a-z]{{1,12}}-)?{KEY} (?!-){VALUE}", _is_key),
)
HINTS = [(hint, shape) for shape in SHAPES for hint in shape.hints.split()]


def _secrets_in(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    lowered = text.lower()
    for shape in dict.fromkeys([shape for hint, shape in HINTS if hint in lowered]):
        matches = re.finditer(shape.pattern, text)
        yield from ((shape.kind, match.span("secret")) for match in matches if shape.is_real(match))


def find_secret(text: str) -> str:
    """What kind of secret the text holds, such as "a GitHub token", or "" if none."""
    return next((kind for kind, _ in _secrets_in(text)), "")


def redact(text: str) -> str:
    pieces, done = [], 0
    for start, end in sorted(span for _, span in _secrets_in(text)):
        if start >= done:
            pieces += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join(pieces) + text[done:]
