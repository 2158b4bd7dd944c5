"""What is never taught as a fix, even if it worked."""

from recall.learning.shell_history import PastCommand
from recall.sources.distinctive import word_set

_OVERRIDES = frozenset(
    ("--force", "--no-verify", "--insecure", "--no-check-certificate", "--break-system-packages", "--accept-data-loss")
)
_DRASTIC = word_set(
    "sudo doas rm rmdir kill pkill killall chown reset clean prune destroy delete drop purge stash restore push "
    "publish merge --hard --amend --force-with-lease --admin 777 HUSKY=0"
)
_PACKAGE_MANAGERS = frozenset(("npm", "pnpm", "yarn", "bun", "pip", "uv", "poetry"))


def lifts_a_safeguard(wrong: PastCommand, right: PastCommand) -> bool:
    """A safeguard that refuses is doing its job."""
    return bool(_overrides_in(right) - _overrides_in(wrong))


def is_more_drastic(wrong: PastCommand, right: PastCommand) -> bool:
    """Whether it destroys, publishes or takes rights where the failed command did not."""
    return lifts_a_safeguard(wrong, right) or bool(_DRASTIC.intersection(right.words) - set(wrong.words))


def is_the_projects_way(wrong: PastCommand, right: PastCommand) -> bool:
    """After a denial, another runner or package manager is what was meant. Anything else only evades the rule."""
    programs = {wrong.call.program, right.call.program}
    is_another_manager = len(programs) == 2 and programs <= _PACKAGE_MANAGERS
    has_a_runner = right.wrappers[-1:] in (["run"], ["exec"]) and right.wrappers[1:] and not wrong.wrappers
    return bool(is_another_manager or has_a_runner) and _DRASTIC.isdisjoint(right.words)


def _overrides_in(step: PastCommand) -> set[str]:
    flags = {word for name, spelling, _ in step.call.flags for word in (name, spelling)}
    return {flag for flag in flags if flag in _OVERRIDES or (step.call.program, flag) == ("curl", "-k")}
