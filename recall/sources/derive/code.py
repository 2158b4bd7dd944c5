"""Reduces a piece of code to text that a repeat of it would hold: a callee, a name, an argument or an import."""

import re
from collections.abc import Iterator

from recall.sources.distinctive import word_set

_NAME = r"[A-Za-z_$][\w$]*+"
_DOTTED = rf"(?<![\w$])[@#]?{_NAME}(?:(?:\??\.|::|->){_NAME})*+"
_CALL = re.compile(
    rf"(?P<new>\bnew )?(?P<dot>\.)?(?P<name>{_DOTTED})(?P<opening>!?(?:\?\.)?(?:<[^<>()]*>)?\()", re.ASCII
)
_DECLARES = re.compile(r"\b(def|fn|func|function|class)\s+$")
_ARGUMENT = re.compile(r"""\w+[:=]|async\b|[A-Za-z][\w.]+(?=\()|(["'])[^"']{1,30}\1""")
_SETTING = re.compile(r"\b\w{3,}(?:=|: | = )(?:True|False|None|true|false|null)\b")
_IMPORT = re.compile(r"""(?:\bfrom |\brequire\(|^import )["']([^"']+)["']""")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9][_-][A-Za-z0-9]|^__?[a-z]|^[@#$][A-Za-z]{2}")
_NOT_CALLEES = word_set("if for while switch catch return function func fn async await in not and or match import")
_PLACEHOLDER = re.compile(r"\.\.\.(?!\w)|…|<[\w -]+>|\b(?:foo|bar|xxx|x|y)\b|[^\x00-\x7f]", re.I)
_OTHER_QUOTES = str.maketrans("'\"", "\"'")
_VARIABLES = word_set("db tx df res req ctx app obj conn client session cursor query model page")
_LONGEST_LITERAL = 45

Choices = list[str]
"""Patterns for one thing, from the one that catches most repeats to the one that is least likely to be common."""


def is_compound(name: str) -> bool:
    """Whether it is shaped like code, which a plain word is not."""
    return bool(_COMPOUND.search(name))


def patterns_for(code: str, *, is_whole_line: bool = False, with_names: bool = True) -> Iterator[Choices]:
    """`with_names` adds the names in an expression, which the right way may well hold too."""
    if imported := _IMPORT.search(code):
        yield from ([form] for form in import_forms(imported[1])[:2])
        return
    if tag := re.fullmatch(r"(<[A-Za-z][\w.]*) ?/?>", code):
        yield [tag[1]]
        return
    calls = [call for call in _CALL.finditer(code) if _is_a_call(call, code)]
    yield from (_callee(call, code) for call in calls[:3])
    yield from ([setting] for setting in _SETTING.findall(code)[:2] if calls or is_whole_line or setting != code)
    if re.fullmatch(r"\.\w{1,4}|/\w+/?|\S+\*", code):
        return  # The ending of a file, the start of a route, or a family of names.
    if re.fullmatch(rf"\.?{_DOTTED}|[@\w][\w@/-]*+", code, re.ASCII):
        yield _name(code)
    elif not calls and not (is_whole_line and re.match(r"(def|fn|func|function|class|private|public) ", code)):
        if literal := _literal(code):
            yield [literal]
            if not is_whole_line and re.search(r"""(["'])\S+\1""", literal):
                yield [literal.translate(_OTHER_QUOTES)]
        if not with_names:
            return
        names = re.findall(
            rf"""^[a-z]+-[a-z-]+(?==$)|(?<!\w-){_DOTTED}""", re.sub(r"""(["']).*?\1""", "", code), re.ASCII
        )
        yield from [_name(name) for name in names if is_compound(name) or "." in name[2:-2]][:2]


def import_forms(module: str) -> Choices:
    return [f'from "{module}"', f"from '{module}'", f"import {module}"]


def _is_a_call(call: re.Match[str], code: str) -> bool:
    return call["name"] not in _NOT_CALLEES and not _DECLARES.search(code, 0, call.start())


def _callee(call: re.Match[str], code: str) -> Choices:
    name = _name(call["name"])[-1]
    if call["new"] or not (is_compound(name) or re.search(r"\W", name)):
        name = f"{call['new'] or call['dot'] or ''}{name}{call['opening'][0]}"
    argument = _ARGUMENT.match(code, call.end())
    with_argument = [name.removesuffix(call["opening"][0]) + call["opening"] + argument[0]] if argument else []
    receiver, _, method = call["name"].rpartition(".")
    stands_alone = receiver and method.isalpha() and len(method) >= (6 if receiver in _VARIABLES else 8)
    shorter = _name(call["name"])[:-1] or ([f".{method}("] if stands_alone else [])
    return [*shorter, name, *with_argument]


def _name(dotted: str) -> Choices:
    """The receiver of a method has another name in other code."""
    parts = re.split(r"(\??\.|::|->)", dotted)
    last, qualified = parts[-1], "".join(parts[-3:])
    return [last, qualified] if len(parts) > 1 and is_compound(last) else [qualified]


def _literal(code: str) -> str:
    """The code itself, up to the first thing that stands for something else."""
    text = max(_PLACEHOLDER.split(code), key=len).strip(" ;,")
    text = text.rstrip(" {") if text.endswith(" {") else text.lstrip("})] ")
    return text if 4 <= len(text) <= _LONGEST_LITERAL and re.search(r"[A-Za-z]{2}|\\\w{3}", text) else ""
