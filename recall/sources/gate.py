from collections.abc import Mapping

from recall.matching.compiler import UnusablePatternError, anchors_of
from recall.matching.rule import Rule
from recall.matching.shell.programs import Programs
from recall.problems import RecallError
from recall.sources.rules import make_rule


class InvalidRuleError(RecallError):
    """The cells are no usable rule."""


def usable_rule(cells: Mapping[str, str], programs: Programs) -> Rule:
    try:
        rule = make_rule(cells)
        anchors_of(rule, programs)
    except (RecallError, UnusablePatternError) as error:
        raise InvalidRuleError(str(error)) from error
    return rule
