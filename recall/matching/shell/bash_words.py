"""One word of a POSIX shell: its quotes, and the substitutions in it that run commands."""

from recall.matching.shell.scanner import Scanner, UnparsableError, stops_at

_WORD = stops_at(b" \t\r\n;&|()<>\\'\"$`")
_DOUBLE_QUOTED = stops_at(b'\\"$`')
_BRACKETED = stops_at(b"(){}\\'\"$`")
_BACKTICKS = stops_at(b"\\`")
_ANSI_QUOTED = stops_at(b"\\'")
_PARENTHESES = stops_at(b"()")
_ANSI_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"'}


class WordReader(Scanner):
    def read_commands(self, closer: str = "") -> None:
        raise NotImplementedError

    def read_word(self) -> str:
        start, parts = self.position, []
        while True:
            parts.append(self.take_until(_WORD))
            char = self.peek()
            if char in ("\\", "'", '"', "$", "`"):
                parts.append(self._read_quoting())
            elif self.peek(2) in ("<(", ">("):
                parts.append(self._read_substitution())
            elif char == "(" and self.position > start and self.text[self.position - 1] in "=?*+@!":
                parts.append(self._read_bracketed(self.take(), ")"))  # An array or an extended glob.
            else:
                return "".join(parts)

    def read_expanding_text(self, closer: str = "") -> str:
        """The inside of double quotes or, with no closer, the body of an unquoted heredoc."""
        parts = []
        while True:
            parts.append(self.take_until(_DOUBLE_QUOTED))
            char = self.peek()
            if char == closer:
                self.take()
                return "".join(parts)
            if not char:
                raise UnparsableError('a closing " is missing')
            if char == "\\":
                escaped = self.take(2)[1:]
                parts.append("" if escaped == "\n" else escaped if escaped in "$`\\" + closer else "\\" + escaped)
            else:
                parts.append(self.take() if char == '"' else self._read_expansion())

    def skip_arithmetic(self) -> bool:
        """Skip `((...))`, unless it turns out to be one subshell inside another."""
        start, depth = self.position, 1
        if not self.skip("(("):
            return False
        while depth and self.peek():
            self.take_until(_PARENTHESES)
            depth += 1 if self.take() == "(" else -1
        if depth or not self.skip(")"):
            self.position = start
            return False
        with self.budget:
            self.nested(self.text[start + 2 : self.position - 2]).read_expanding_text()
        return True

    def nested(self, text: str) -> "WordReader":
        return type(self)(text, self.budget, self.commands)

    def _read_quoting(self) -> str:
        if self.skip("\\\n") or self.skip("\\\r\n"):
            return ""
        if self.skip("\\"):
            return self.take() or "\\"
        if self.skip("'"):
            return self.take_through("'")
        if self.skip("$'"):
            return self._read_escaped_until(_ANSI_QUOTED, "'", _ANSI_ESCAPES)
        if self.skip('"') or self.skip('$"'):
            return self.read_expanding_text('"')
        return self._read_expansion()

    def _read_expansion(self) -> str:
        """Whatever starts with `$` or a backtick, as it was written."""
        start = self.position
        if self.skip("`"):
            script = self._read_escaped_until(_BACKTICKS, "`", {"`": "`", "\\": "\\", "$": "$"})
            with self.budget:
                self.nested(script).read_commands()
        elif self.peek(2) == "${":
            self._read_bracketed(self.take(2), "}")
        elif self.peek(2) == "$(":
            self.take()
            if not self.skip_arithmetic():
                self.position = start
                self._read_substitution()
        else:
            self.take(2 if self.peek(2) == "$$" else 1)
        return self.text[start : self.position]

    def _read_substitution(self) -> str:
        start = self.position
        self.take(2)
        with self.budget:
            self.read_commands(")")
        return self.text[start : self.position]

    def _read_bracketed(self, opener: str, closer: str) -> str:
        start = self.position - len(opener)
        with self.budget:
            while True:
                self.take_until(_BRACKETED)
                char = self.peek()
                if not char:
                    raise UnparsableError(f"a closing {closer} is missing")
                if char not in "(){}":
                    self._read_quoting()
                elif self.take() == closer:
                    return self.text[start : self.position]
                elif char == opener:
                    self._read_bracketed(opener, closer)

    def _read_escaped_until(self, stops: bytes, closer: str, escapes: dict[str, str]) -> str:
        parts = []
        while True:
            parts.append(self.take_until(stops))
            if self.skip(closer):
                return "".join(parts)
            if not self.skip("\\"):
                raise UnparsableError(f"a closing {closer} is missing")
            escaped = self.take()
            parts.append(escapes.get(escaped, "\\" + escaped))
