"""What a project is called in the store."""

import os
import re
from contextlib import suppress
from functools import lru_cache

from recall import environment
from recall.project.git import Checkout, checkout_around, checkout_at, folders_up_from
from recall.project.layout import Project
from recall.project.stamps import stamp_of

_AZURE = re.compile(
    r"(?:ssh\.dev\.azure\.com/v3/|vs-ssh\.visualstudio\.com/v3/|dev\.azure\.com/)([^/]+)/([^/]+)/(?:_git/)?([^/]+)"
    r"|([^./]+)\.visualstudio\.com/(?:defaultcollection/)?([^/]+)/_git/([^/]+)"
)


def project_keys(project: Project, configured: str = "") -> tuple[str, ...]:
    """The key that new cards get, then those under which cards of the project may have been saved before."""
    checkout = checkout_around(project.root)
    keys = [configured, *_keys_of(checkout), os.path.realpath(project.main_checkout)]
    if not checkout:  # Below a repository of dotfiles, cards used to be filed under that repository.
        keys += _keys_of(next(filter(None, map(checkout_at, folders_up_from(project.root))), None))
    # A card imported under the bare name of a project belongs to it too.
    keys.append(short_name(next(filter(None, keys))))
    return tuple(dict.fromkeys(filter(None, keys)))


def short_name(key: str) -> str:
    return key.replace("\\", "/").removesuffix("/.git").rstrip("/").rpartition("/")[2] or key


def git_config_files(checkout: Checkout | None) -> list[str]:
    """The user's, whose `insteadOf` may rewrite a remote, and then the repository's."""
    folder = environment.variable("XDG_CONFIG_HOME") or environment.expand_user("~/.config")
    own = [os.path.join(folder, "git", "config"), environment.expand_user("~/.gitconfig")]
    return [*own, os.path.join(checkout.shared_folder, "config")] if checkout else []


def normalised_remote(url: str) -> str:
    """`host/owner/name`, the same over SSH and HTTPS, and without credentials."""
    key = _host_and_path(url)
    azure = _AZURE.fullmatch(key)
    return "dev.azure.com/{}/{}/_git/{}".format(*filter(None, azure.groups())) if azure else key


def _keys_of(checkout: Checkout | None) -> list[str]:
    if not checkout:
        return []
    url, written = _remote(checkout, *map(stamp_of, git_config_files(checkout)))
    key = normalised_remote(url)
    return [
        key,
        *_other_azure_forms(key),
        _host_and_path(url),
        *map(_host_and_path, _with_its_comment(checkout, written)),
        os.path.realpath(checkout.shared_folder),
    ]


def _other_azure_forms(key: str) -> list[str]:
    """A teammate who cloned the other way has saved cards under that form."""
    if not (azure := _AZURE.fullmatch(key)):
        return []
    return ["ssh.dev.azure.com/v3/{}/{}/{}".format(*filter(None, azure.groups()))]


def _host_and_path(url: str) -> str:
    scheme, has_scheme, rest = url.partition("://")
    if scheme == "file" or (not has_scheme and (":" not in url.partition("/")[0] or url[1:2] == ":")):
        return ""  # A folder on this machine says nothing of which project this is.
    authority, _, path = rest.partition("/") if has_scheme else url.partition(":")
    host = authority.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()


@lru_cache(64)
def _remote(checkout: Checkout, *stamps: str) -> tuple[str, str]:
    """The address of `origin` or else of the first remote, with `insteadOf` applied and as it is written."""
    listed = checkout.ask("config", "--null", "--get-regexp", r"^(remote\..*\.url|url\..*\.insteadof)$") or ""
    settings = [entry.partition("\n")[::2] for entry in listed.split("\0") if entry]
    urls = [
        value for name, value in sorted(settings, key=lambda it: it[0] != "remote.origin.url") if name.endswith(".url")
    ]
    rewrites = {value: name[4:].removesuffix(".insteadof") for name, value in settings if name.startswith("url.")}
    url = urls[0] if urls else ""
    short = max((start for start in rewrites if url.startswith(start)), key=len, default="")
    expanded = rewrites.get(short, "") + url.removeprefix(short)
    return expanded if _host_and_path(expanded) else url, url


def _with_its_comment(checkout: Checkout, url: str) -> list[str]:
    """The first release took the rest of the line for a part of the address, and cards are stored under that."""
    with (
        suppress(OSError),
        open(os.path.join(checkout.shared_folder, "config"), encoding="utf-8", errors="replace") as config,
    ):
        return [url, *re.findall(rf"{re.escape(url)}[ \t]*[#;].*\S", config.read() if url else "")[:1]]
    return [url]
