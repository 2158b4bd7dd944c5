"""The gate that every new or changed rule passes, whichever command, page or tool it comes from."""

from collections.abc import Collection, Mapping

from recall.engine.index import anchors_of
from recall.engine.shell.programs import Programs
from recall.model.rule import Rule
from recall.problems import RecallError
from recall.sources.flaws import flaws_of
from recall.sources.rules import make_rule
from recall.text.secrets import find_secret


class InvalidRuleError(RecallError):
    """The cells are no usable rule."""


def usable_rule(
    cells: Mapping[str, str], programs: Programs, *, derived: bool = False, stored: Collection[str] = ()
) -> Rule:
    """Raises InvalidRuleError. The texts in `stored` are in the file already, so a secret there is lint's to name."""
    for name, cell in cells.items():
        if cell not in stored and (kind := find_secret(cell)):
            raise InvalidRuleError(f"`{name}` holds what looks like {kind}; say where it is kept in place of its value")
    try:
        rule = make_rule(cells, derived=derived)
        anchors_of(rule, programs)
    except RecallError as error:
        raise InvalidRuleError(str(error)) from error
    return rule


def warnings_for(rule: Rule, wrappers: tuple[str, ...]) -> list[str]:
    """What `recall lint` would say of the rule on its own."""
    return [f"{flaw.reason}; {flaw.fix}" if flaw.fix else flaw.reason for flaw in flaws_of(rule, wrappers)]
