"""A host's own files, changed in memory and then saved. Only our entries change, and what was there is backed up."""

import copy
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple, NoReturn

from recall.hosts.launch import MARK, words_of
from recall.problems import RecallError
from recall.project.files import MEGABYTE, TextFile, read_text, write_atomically
from recall.text.json_data import JsonObject

MAX_BYTES = 8 * MEGABYTE
RESIDENT_TOOL = "recall_hook"
BACKUP_SUFFIX = ".recall-backup"


class WiredHook(NamedTuple):
    file: str
    event: str
    matcher: str
    command: str
    arguments: list[str]
    server: str = ""
    """For a resident hook, which has no command."""


class HostFile:
    def __init__(self, path: str) -> None:
        """Raises RecallError for a file that we could not rewrite without loss."""
        self.path = path
        self.edits: list[str] = []
        """What has been done to it, in the words of `setup.install.Change`."""
        try:
            self._file = read_text(path, MAX_BYTES) if os.path.exists(path) else TextFile("")
        except RecallError as error:
            raise RecallError(f"{path}: {error}") from error
        if not self._file.encoding.startswith("utf-8"):
            raise RecallError(f"{path}: it is saved as {self._file.encoding}; save it as UTF-8 and try again")
        self.text = self._file.text

    @property
    def is_changed(self) -> bool:
        return self.text != self._file.text

    def set_text(self, text: str, edit: str) -> None:
        if text != self.text:
            self.text = text
            self.edits.append(edit)

    def save(self) -> str:
        """Write the changes, and return the path of a copy of what was there, if one was made.

        A file that we made goes once nothing is left in it, with the copies that held only our own entries.
        """
        if self._is_empty() and not self._earlier_copy():
            for path in [Path(self.path), *self._backups()]:
                path.unlink(missing_ok=True)
            return ""
        backup = self._back_up() if os.path.exists(self.path) else ""
        write_atomically(self.path, self._file.encode(self._new_text()))
        return backup

    def _new_text(self) -> str:
        return self.text

    def _is_empty(self) -> bool:
        return not self.text.strip()

    def _earlier_copy(self) -> Path | None:
        """The latest backup from before we were in the file."""
        backups = sorted(self._backups(), key=os.path.getmtime, reverse=True)
        return next((path for path in backups if not re.search(_OUR_TRACES, path.read_bytes())), None)

    def _backup_paths(self) -> Iterator[Path]:
        return (Path(self.path + BACKUP_SUFFIX + (f"-{number}" if number > 1 else "")) for number in count(1))

    def _backups(self) -> list[Path]:
        return [path for path in takewhile(os.path.lexists, self._backup_paths()) if path.is_file()]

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


_OUR_TRACES = rf'{MARK}|"{RESIDENT_TOOL}"|"recall",\s*"mcp"'.encode()


class Settings(HostFile):
    """A JSON file, whose `hooks` has a list of groups for each event."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        try:
            self.data = _parse(self.text)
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
        for event, groups in self._event_lists().items():
            for group in groups:
                for entry in filter(is_ours, _entries(group)):
                    place = (self.path, event, str(group.get("matcher") or ""))
                    if entry.get("type") == "mcp_tool":
                        yield WiredHook(*place, "", [], str(entry.get("server")))
                    else:
                        command, *arguments = _command_of(entry)
                        yield WiredHook(*place, command, arguments)

    def wire(self, groups: Mapping[str, JsonObject]) -> None:
        """Make these our only entries. One that is already right keeps its place."""
        before, lists = copy.deepcopy(self.data), self._event_lists()
        hooks = self.data["hooks"] = self.data.get("hooks") or {}
        for event in dict.fromkeys([*lists, *groups]):
            present, wanted = lists.get(event, []), [groups[event]] if event in groups else []
            if [group for group in present if any(map(is_ours, _entries(group)))] != wanted:
                hooks[event] = [*_without_ours(present), *wanted]
                if not hooks[event]:
                    del hooks[event]
        if self.data != before:
            self.edits.append("wire" if groups else "unwire")

    def unwire(self, allow_rules: Sequence[str] = ()) -> None:
        """Take out our hooks, and those of these rules that were not there before we were."""
        if any(self.wired_hooks()):
            self.wire({})
            self.disallow(allow_rules)
            self._drop_if_empty("hooks")

    def put_server(self, table: str, name: str, entry: JsonObject | None) -> None:
        """Register our MCP server in that table of the file, or with None take it out."""
        servers = self.data.get(table, {})
        if not isinstance(servers, dict):
            raise RecallError(f'{self.path}: "{table}" must be an object; fix it first')
        present = servers.get(name)
        if entry and (merged := (present if isinstance(present, dict) else {}) | entry) != present:
            self.data.setdefault(table, {})[name] = merged
            self.edits.append("register")
        elif not entry and present:
            del servers[name]
            self._drop_if_empty(table)
            self.edits.append("unregister")

    def permission_rules(self, kind: str) -> list[object]:
        """The rules listed under `allow`, `ask` or `deny`."""
        permissions = self.data.get("permissions")
        rules = permissions.get(kind) if isinstance(permissions, dict) else None
        return rules if isinstance(rules, list) else []

    def allow(self, rules: Sequence[str]) -> None:
        permissions = self.data.setdefault("permissions", {})
        if not isinstance(permissions, dict) or not isinstance(permissions.setdefault("allow", []), list):
            raise RecallError(f'{self.path}: "permissions" must be an object, and its "allow" a list; fix it first')
        permissions["allow"] += rules
        self.edits.append("allow")

    def disallow(self, rules: Sequence[str]) -> None:
        earlier = self._before_wiring().permission_rules("allow")
        present = self.permission_rules("allow")
        if added := [rule for rule in rules if rule in present and rule not in earlier]:
            present[:] = [rule for rule in present if rule not in added]
            self._drop_if_empty("permissions", "allow")
            self._drop_if_empty("permissions")
            self.edits.append("disallow")

    def _new_text(self) -> str:
        indent = re.search(r'^([ \t]+)"', self.text, re.MULTILINE)
        return json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"

    def _is_empty(self) -> bool:
        return not self.data

    def _event_lists(self) -> JsonObject:
        return {event: groups for event, groups in (self.data.get("hooks") or {}).items() if isinstance(groups, list)}

    def _before_wiring(self) -> "Settings":
        with suppress(RecallError):
            return Settings(str(self._earlier_copy() or ""))
        return Settings("")

    def _drop_if_empty(self, *names: str) -> None:
        """Unless it was there before we were."""
        holder, earlier = self.data, self._before_wiring().data
        for name in names[:-1]:
            holder, earlier = holder[name], earlier.get(name) or {}
        if holder.get(names[-1]) in ({}, []) and names[-1] not in earlier:
            del holder[names[-1]]


def is_ours(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    if entry.get("type") == "mcp_tool":
        return entry.get("tool") == RESIDENT_TOOL
    return any(MARK in word for word in _command_of(entry))


def _command_of(entry: JsonObject) -> list[str]:
    if isinstance(entry.get("args"), list):
        return list(map(str, [entry.get("command"), *entry["args"]]))
    return words_of(str(entry.get("command") or entry.get("bash"))) or [""]


def _parse(text: str) -> JsonObject:
    try:
        data = json.loads(text, parse_constant=_refuse_constant) if text.strip() else {}
    except RecursionError as error:
        raise RecallError("it is nested too deeply to be settings") from error
    if not isinstance(data, dict):
        raise RecallError("it must hold one JSON object, {...}; fix it and try again")
    hooks = data.get("hooks") or {}
    if not isinstance(hooks, dict) or not all(isinstance(groups, list | bool) for groups in hooks.values()):
        raise RecallError('its "hooks" must be an object with a list for each event; fix it and try again')
    return data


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
