"""The host's settings files. We add and remove our own hook entries and allow rules, and leave all else as it was."""

import copy
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple, NoReturn

from recall.hosts.claude_code.files import config_folder
from recall.hosts.claude_code.wiring import JsonObject, is_ours
from recall.problems import RecallError
from recall.project.files import MEGABYTE, TextFile, read_text, write_atomically
from recall.project.homes import Project

LOCAL_SETTINGS = os.path.join(".claude", "settings.local.json")
MAX_BYTES = 8 * MEGABYTE


class WiredHook(NamedTuple):
    file: str
    event: str
    matcher: str
    command: str
    arguments: list[str]
    server: str = ""
    """For a resident hook, which has no command."""


def user_settings_path() -> str:
    return os.path.join(config_folder(), "settings.json")


def local_settings_path(project: Project) -> str:
    """The main checkout's, whose hooks fire in its subfolders and worktrees too."""
    return os.path.join(project.main_checkout, LOCAL_SETTINGS)


def project_settings_paths(project: Project) -> list[str]:
    shared = os.path.join(".claude", "settings.json")
    folders = (project.main_checkout, project.root)
    paths = dict.fromkeys(os.path.join(folder, name) for folder in folders for name in (LOCAL_SETTINGS, shared))
    return [path for path in paths if path != user_settings_path()]


class Settings:
    def __init__(self, path: str) -> None:
        """Raises RecallError for a file that we could not rewrite without loss."""
        self.path = path
        try:
            self._file = read_text(path, MAX_BYTES) if os.path.exists(path) else TextFile("")
            self.data = _parse(self._file)
        except json.JSONDecodeError as error:
            where = f"{path}, line {error.lineno}, column {error.colno}"
            raise RecallError(f"{where}: not valid JSON ({error.msg}); fix that line and try again") from error
        except RecallError as error:
            raise RecallError(f"{path}: {error}") from error
        self._as_saved = copy.deepcopy(self.data)

    @property
    def is_changed(self) -> bool:
        return self.data != self._as_saved

    def wired_hooks(self) -> Iterator[WiredHook]:
        for event, groups in self._hooks().items():
            for group in groups:
                for entry in filter(is_ours, _entries(group)):
                    place = (self.path, event, str(group.get("matcher") or ""))
                    if entry.get("type") == "mcp_tool":
                        yield WiredHook(*place, "", [], str(entry.get("server")))
                    else:
                        yield WiredHook(*place, str(entry.get("command")), list(map(str, entry["args"])))

    def wire(self, groups: Mapping[str, JsonObject]) -> None:
        """Make these our only entries. One that is already right keeps its place."""
        hooks = self.data["hooks"] = self._hooks()
        for event in dict.fromkeys([*hooks, *groups]):
            present, wanted = hooks.get(event, []), [groups[event]] if event in groups else []
            if [group for group in present if any(map(is_ours, _entries(group)))] != wanted:
                hooks[event] = [*_without_ours(present), *wanted]
                if not hooks[event]:
                    del hooks[event]

    def permission_rules(self, kind: str) -> list[object]:
        """Those of `allow`, `ask` or `deny`."""
        permissions = self.data.get("permissions")
        rules = permissions.get(kind) if isinstance(permissions, dict) else None
        return rules if isinstance(rules, list) else []

    def allow(self, rules: Sequence[str]) -> None:
        permissions = self.data.setdefault("permissions", {})
        if not isinstance(permissions, dict) or not isinstance(permissions.setdefault("allow", []), list):
            raise RecallError(f'{self.path}: "permissions" must be an object, and its "allow" a list; fix it first')
        permissions["allow"] += rules

    def unwire(self, allow_rules: Sequence[str]) -> None:
        """Take out our hooks, and those of these rules that were not there before we were."""
        if not any(self.wired_hooks()):
            return
        earlier = self._before_wiring()
        self.wire({})
        added = [rule for rule in allow_rules if rule not in earlier.permission_rules("allow")]
        if rules := self.permission_rules("allow"):
            rules[:] = [rule for rule in rules if rule not in added]
            _drop_if_empty(self.data["permissions"], "allow", earlier.data.get("permissions"))
        for name in ("hooks", "permissions"):
            _drop_if_empty(self.data, name, earlier.data)

    def save(self) -> str:
        """Write the changes, and return the path of a copy of what was there, if anything was."""
        backup = self._back_up() if os.path.exists(self.path) else ""
        indent = re.search(r'^([ \t]+)"', self._file.text, re.MULTILINE)
        text = json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False)
        write_atomically(self.path, self._file.encode(text + "\n"))
        return backup

    def _hooks(self) -> JsonObject:
        return self.data.get("hooks") or {}

    def _backup_paths(self) -> Iterator[Path]:
        return (Path(f"{self.path}.recall-backup" + f"-{number}" * (number > 1)) for number in count(1))

    def _before_wiring(self) -> "Settings":
        """The latest backup without our hooks, or empty settings if we made the file."""
        backups = filter(os.path.isfile, takewhile(os.path.lexists, self._backup_paths()))
        for path in sorted(backups, key=os.path.getmtime, reverse=True):
            with suppress(RecallError):
                if not any((backup := Settings(str(path))).wired_hooks()):
                    return backup
        return Settings("")

    def _back_up(self) -> str:
        """An earlier backup is never overwritten."""
        content = Path(self.path).read_bytes()
        for backup in self._backup_paths():
            if not os.path.lexists(backup):
                write_atomically(str(backup), content, mode=0o600)
            if not backup.is_symlink() and backup.is_file() and backup.read_bytes() == content:
                break
        backup.touch()  # It may be an old one with the same content, and is now the latest.
        return str(backup)


def _parse(file: TextFile) -> JsonObject:
    if file.encoding != "utf-8":
        raise RecallError(f"it is saved as {file.encoding}; save it as UTF-8 and try again")
    try:
        data = json.loads(file.text, parse_constant=_refuse_constant) if file.text.strip() else {}
    except RecursionError as error:
        raise RecallError("it is nested too deeply to be settings") from error
    if not isinstance(data, dict):
        raise RecallError("it must hold one JSON object, {...}; fix it and try again")
    hooks = data.get("hooks") or {}
    if not isinstance(hooks, dict) or not all(isinstance(groups, list) for groups in hooks.values()):
        raise RecallError('its "hooks" must be an object with a list for each event; fix it and try again')
    return data


def _drop_if_empty(holder: JsonObject, name: str, earlier_holder: object) -> None:
    was_there = isinstance(earlier_holder, dict) and name in earlier_holder
    if holder.get(name) in ({}, []) and not was_there:
        del holder[name]


def _refuse_constant(name: str) -> NoReturn:
    raise RecallError(f"{name} is not valid JSON; replace it and try again")


def _entries(group: object) -> list[JsonObject]:
    entries = group.get("hooks") if isinstance(group, dict) else None
    return entries if isinstance(entries, list) else []


def _without_ours(groups: list[JsonObject]) -> Iterator[JsonObject]:
    for group in groups:
        others = [entry for entry in _entries(group) if not is_ours(entry)]
        if others == _entries(group):
            yield group
        elif others:
            yield {**group, "hooks": others}
