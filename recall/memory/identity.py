"""What a project is called in the store, found without running git."""

import os

from recall.project.homes import Project, folders_up_from

_MAX_CONFIG_BYTES = 1024 * 1024


def project_keys(project: Project, configured: str = "") -> tuple[str, ...]:
    """The key that new cards get, then those that the project may have had before it gained a remote or a name."""
    git_folder = common_git_folder(project.root)
    remote = normalised_remote(_remote_url(git_folder)) if git_folder else ""
    keys = [configured, remote, git_folder, os.path.realpath(project.main_checkout)]
    # A card imported under the bare name of a project belongs to it too.
    keys.append(short_name(next(filter(None, keys))))
    return tuple(dict.fromkeys(filter(None, keys)))


def short_name(key: str) -> str:
    return key.replace("\\", "/").removesuffix("/.git").rstrip("/").rpartition("/")[2] or key


def common_git_folder(root: str) -> str:
    for folder in folders_up_from(root):
        git = os.path.join(folder, ".git")
        if (pointer := _read(git).strip()).startswith("gitdir:"):
            git = os.path.join(folder, pointer.removeprefix("gitdir:").strip())
        # A repository of dotfiles in the home folder does not make one project of everything below it.
        if os.path.isdir(git) and (folder == root or folder != os.path.expanduser("~")):
            return os.path.realpath(os.path.join(git, _read(os.path.join(git, "commondir")).strip()))
    return ""


def normalised_remote(url: str) -> str:
    """`host/owner/name`, the same over SSH and HTTPS, and without credentials."""
    scheme, has_scheme, rest = url.partition("://")
    if scheme == "file" or (not has_scheme and (":" not in url.partition("/")[0] or url[1:2] == ":")):
        return ""  # A folder on this machine says nothing of which project this is.
    authority, _, path = rest.partition("/") if has_scheme else url.partition(":")
    host = authority.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()


def _remote_url(git_folder: str) -> str:
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, _read(os.path.join(git_folder, "config")).splitlines()):
        name, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith("[remote ") and name.strip().lower() == "url":
            urls.setdefault(section, value.strip().strip('"'))
    return urls.get('[remote "origin"]') or next(iter(urls.values()), "")


def _read(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read(_MAX_CONFIG_BYTES).decode(errors="replace")
    except OSError:
        return ""
