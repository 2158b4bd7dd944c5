"""The `state/` folder. A cloned repository can plant links in it, so nothing here ever follows one."""

import os
import sys
import time
from _imp import source_hash

SESSIONS = "sessions"
LOCK_WAIT_SECONDS = 2
if sys.platform == "win32":
    _SAFE_FLAGS = os.O_BINARY
else:
    _SAFE_FLAGS = os.O_NOFOLLOW | os.O_NONBLOCK


def digest(*parts: str) -> str:
    """SipHash, as behind `importlib.util.source_hash`: the one hash that costs no import."""
    return source_hash(0, "\0".join(parts).encode(errors="surrogatepass")).hex()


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

    def mark_call(self, event: str) -> None:
        try:
            self.write(f"last-{event}", b"\n")
        except OSError:
            pass  # `doctor` and SessionStart test the folder themselves.

    def last_call(self, event: str) -> float:
        return self.modified(f"last-{event}")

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

    def read(self, name: str) -> bytes:
        """The content of a file, or nothing if there is none."""
        try:
            with open(self.open(name), "rb") as file:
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
        temporary = f"{name}.{os.urandom(4).hex()}.tmp"
        try:
            self.write(temporary, data)
            os.replace(self.path(temporary), self.path(name))
        finally:
            self.remove(temporary)

    def remove(self, name: str) -> None:
        try:
            os.unlink(self.path(name))
        except OSError:
            pass

    def lock(self) -> "Lock":
        return Lock(self)


class Lock:
    """Keeps other processes out. The system drops it if its holder dies, so it never goes stale."""

    def __init__(self, state: State) -> None:
        self._state = state

    def __enter__(self) -> None:
        self._file = self._state.open(".lock", os.O_RDWR | os.O_CREAT)
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while not _try_to_lock(self._file):
            if time.monotonic() > deadline:
                os.close(self._file)
                raise TimeoutError(f"{self._state.folder} could not be locked for {LOCK_WAIT_SECONDS} s")
            time.sleep(0.002)

    def __exit__(self, *exception: object) -> None:
        os.close(self._file)


def _try_to_lock(file: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            os.lockf(file, os.F_TLOCK, 1)
    except (BlockingIOError, PermissionError):
        return False
    return True
