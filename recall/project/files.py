"""Reading text files as people really save them, and rewriting them without loss."""

import codecs
import os
import re
import stat
from typing import NamedTuple

from recall.problems import RecallError
from recall.project.homes import stays_inside

MEGABYTE = 1024 * 1024
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")
_BYTE_ORDER_MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-8": codecs.BOM_UTF8,
}


class TextFile(NamedTuple):
    """Text with `\\n` line ends, and how it was saved."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        """New text, saved the same way, or as UTF-8 where that way cannot hold it."""
        text = text.replace("\n", self.newline)
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError:
            return codecs.BOM_UTF8 + text.encode(errors="backslashreplace")


def read_text(path: str, limit: int, boundary: str = "") -> TextFile:
    """Read a file, or raise RecallError with a reason that reads well after the file's name."""
    if not stays_inside(path, boundary):
        raise RecallError("it is a link that leads out of the project, so it is not read; copy the file in")
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise RecallError("it is not a plain file; move it away")
        if status.st_size > limit:
            raise RecallError(f"it is over the limit of {limit // MEGABYTE} MB; split or shorten it")
        with open(path, "rb") as file:
            return decode(file.read())
    except OSError as error:
        raise RecallError(f"it cannot be read ({error.strerror}); check its permissions or its link") from error


def decode(data: bytes) -> TextFile:
    encoding = _wide_encoding_without_mark(data)
    encoding, mark = next((item for item in _BYTE_ORDER_MARKS.items() if data.startswith(item[1])), (encoding, b""))
    data = data[len(mark) :]
    try:
        text = data.decode(encoding, "strict" if encoding == "utf-8" else "replace")
    except UnicodeDecodeError:
        # Line by line, because one line pasted from Windows must not garble the UTF-8 around it.
        text = "".join(map(_decode_line, data.splitlines(keepends=True)))
        encoding = "cp1252" if not mark and text == _decode_line(data) else "utf-8"
    if text[:200].rstrip("\0").count("\0") > 2:
        raise RecallError("it is not text; if it is a workbook, save it as tab-separated text")
    newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"
    return TextFile(text.rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n"), encoding, mark, newline)


def without_paste_marks(text: str) -> str:
    """Drop what pasting from a web page or a terminal leaves unseen: no-break spaces, colour codes and NULs."""
    return re.sub(r"\x1b\[[\d;]*m|\0", "", text).replace("\xa0", " ").replace("\u202f", " ")


def one_line(text: str) -> str:
    if not text.isprintable():
        text = _CONTROL_CHARACTERS.sub(" ", without_paste_marks(text)).strip("\ufeff\u200b")
    return text.strip()


def _wide_encoding_without_mark(data: bytes) -> str:
    start = data[:200]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[0::2])):
        if high_bytes.count(0) > len(high_bytes) * 0.6 and start.count(0) < len(start) * 0.6:
            return encoding
    return "utf-8"


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", "replace")


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
    """Write beside the file, sync, rename. A link stays a link, and an existing file keeps its permissions."""
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    exists = os.path.exists(target)
    temporary = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if exists else mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
        os.replace(temporary, target)
    finally:
        if os.path.exists(temporary):
            os.unlink(temporary)


def shown_path(path: str, root: str) -> str:
    """A path as a message gives it: from the project's root if it is inside."""
    prefix = os.path.join(root, "")
    return path.removeprefix(prefix).replace(os.sep, "/") if path.startswith(prefix) else path
