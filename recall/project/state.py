"""The `state/` folder. A cloned repository can plant links in it, so nothing here ever follows one."""

import os
import sys
import time
from _imp import source_hash
from _thread import LockType, allocate_lock

SESSIONS = "sessions"
LOCK_WAIT_SECONDS = 2
EDIT_WAIT_SECONDS = 120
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

    def mark_call(self, event: str, way: str) -> None:
        try:
            self.write(f"last-{event}", way.encode())
        except OSError:
            pass  # `doctor` and the start of a session test the folder themselves.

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
        from recall.project.atomic import replace_file

        self.prepare()
        replace_file(self.path(name), data, 0o600, sync=False)

    def remove(self, name: str) -> None:
        try:
            os.unlink(self.path(name))
        except OSError:
            pass

    def lock(self, name: str = ".lock", wait: float = LOCK_WAIT_SECONDS) -> "Lock":
        """By default the lock of the sessions' files and the logs, which is held for a moment only."""
        return Lock(self, name, wait)

    def editing_lock(self) -> "Lock":
        """For rewriting a rule file or the config. Writers wait their turn, and hooks never wait for them."""
        return Lock(self, ".editing", EDIT_WAIT_SECONDS)


_thread_locks: "dict[tuple[str, str], LockType]" = {}


class Lock:
    """Keeps other processes and threads out. The system drops it if its holder dies, so it never goes stale."""

    def __init__(self, state: State, name: str = ".lock", wait: float = LOCK_WAIT_SECONDS) -> None:
        self._state, self._name, self._wait = state, name, wait
        self._thread_lock = _thread_locks.setdefault((state.folder, name), allocate_lock())

    def __enter__(self) -> None:
        deadline = time.monotonic() + self._wait
        if not self._thread_lock.acquire(timeout=self._wait):
            raise self._timed_out()
        try:
            self._file = self._locked_file(deadline)
        except BaseException:
            self._thread_lock.release()
            raise

    def __exit__(self, *exception: object) -> None:
        os.close(self._file)
        self._thread_lock.release()

    def _locked_file(self, deadline: float) -> int:
        file = self._state.open(self._name, os.O_RDWR | os.O_CREAT)
        while not _try_to_lock(file):
            if time.monotonic() > deadline:
                os.close(file)
                raise self._timed_out()
            time.sleep(0.002)
        return file

    def _timed_out(self) -> TimeoutError:
        return TimeoutError(f"{self._state.folder} could not be locked for {self._wait} s")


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
