"""The `state/` folder. A cloned repository can plant links in it, so nothing here ever follows one."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from recall.project.atomic import replace_file

SESSIONS = "sessions"
CACHE_PREFIX = "index-"
"""Of the files that hold compiled rules and parsed lessons."""
LOCK_WAIT_SECONDS = 2
EDIT_WAIT_SECONDS = 120
if sys.platform == "win32":
    import msvcrt

    _SAFE_FLAGS = os.O_BINARY
else:
    import fcntl

    _SAFE_FLAGS = os.O_NOFOLLOW | os.O_NONBLOCK


class State:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._is_link = os.path.islink(folder)

    def path(self, name: str) -> str:
        """Where a file of the state is, given as `file` or `folder/file`."""
        if self._is_link:
            raise OSError(f"{self.folder} is a symbolic link, which recall does not follow")
        path = f"{self.folder}/{name}"
        if "/" in name and os.path.islink(parent := os.path.dirname(path)):
            os.unlink(parent)
        return path

    def has(self, name: str) -> bool:
        return not self._is_link and os.path.lexists(self.path(name))

    def modified(self, name: str) -> float:
        """When a file was last written, or 0."""
        try:
            return os.lstat(self.path(name)).st_mtime
        except OSError:
            return 0

    def names(self, folder: str = ".") -> list[str]:
        try:
            return os.listdir(self.path(folder + "/"))
        except OSError:
            return []

    def open(self, name: str, flags: int = os.O_RDONLY) -> int:
        path = self.path(name)
        if os.path.islink(path):
            if not flags & os.O_CREAT:
                raise FileNotFoundError(f"{path} is a symbolic link")
            os.unlink(path)
        try:
            return os.open(path, flags | _SAFE_FLAGS, 0o600)
        except FileNotFoundError:
            if not flags & os.O_CREAT:
                raise
        self.prepare()
        return os.open(path, flags | _SAFE_FLAGS, 0o600)

    def prepare(self) -> None:
        os.makedirs(os.path.dirname(self.folder), 0o700, exist_ok=True)
        for folder in (self.folder, self.path(SESSIONS + "/")):
            os.makedirs(folder, 0o700, exist_ok=True)
        if os.path.islink(self.path(".gitignore")) or not self.has(".gitignore"):
            self.write(".gitignore", b"*\n")

    def read(self, name: str, last: int = 0) -> bytes:
        """The content of a file, or its `last` bytes. Nothing if there is no such file."""
        try:
            with open(self.open(name), "rb") as file:
                if last:
                    file.seek(max(0, file.seek(0, os.SEEK_END) - last))
                return file.read()
        except OSError:
            return b""

    def write(self, name: str, data: bytes) -> None:
        """Overwrite in place. Emptying the file first would make ext4 flush it on close."""
        with open(self.open(name, os.O_WRONLY | os.O_CREAT), "wb") as file:
            file.write(data)
            if os.fstat(file.fileno()).st_size > len(data):
                file.truncate()

    def append(self, name: str, data: bytes) -> None:
        """Add all of `data` or none of it."""
        with open(self.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND), "ab", buffering=0) as file:
            written = file.write(data)
            if written < len(data):
                file.truncate(file.tell() - written)
                raise OSError("No space left on device")

    def replace(self, name: str, data: bytes) -> None:
        """Swap in a new file, so that a reader sees the old or the new and never a part."""
        if not self.has(os.path.dirname(name) or ".gitignore"):
            self.prepare()
        replace_file(self.path(name), data, 0o600, sync=False)

    def remove(self, name: str) -> None:
        with suppress(OSError):
            os.unlink(self.path(name))

    @contextmanager
    def lock(self, name: str = ".lock", wait: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
        """Keeps other processes and threads out. The system drops it if its holder dies. Raises TimeoutError."""
        deadline = time.monotonic() + wait
        with open(self.open(name, os.O_RDWR | os.O_CREAT), "rb", buffering=0) as file:
            while not _try_to_lock(file.fileno()):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"{self.folder} could not be locked for {wait} s")
                time.sleep(0.002)
            yield

    def editing_lock(self) -> AbstractContextManager[None]:
        """The lock for rewriting a rule file or the config. Writers wait their turn, and hooks never wait for them."""
        return self.lock(".editing", EDIT_WAIT_SECONDS)


def _try_to_lock(file: int) -> bool:
    """Importing filelock would add a quarter to the time of a hook that has no daemon."""
    with suppress(BlockingIOError, PermissionError):
        if sys.platform == "win32":
            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
