"""Splits a POSIX shell script into simple commands. It builds no tree: only what runs matters."""

from recall.matching.shell.bash_words import WordReader
from recall.matching.shell.scanner import CLOSER_OF, KEYWORDS, Budget, SimpleCommand, UnparsableError, is_assignment
from recall.matching.text import positions

_OPERATORS = (";;&", ";;", ";&", "&&", "||", "|&", ";", "&", "|")
_REDIRECTIONS = ("<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">")


class BashLexer(WordReader):
    def __init__(self, text: str, budget: Budget, commands: list[SimpleCommand]) -> None:
        super().__init__(text, budget, commands)
        self._heredocs: list[tuple[SimpleCommand, str, bool, bool]] = []

    def read_commands(self, closer: str = "") -> None:
        """Read to the end of the text, or through the parenthesis that closes this list."""
        blocks: list[str] = []
        feeder, needs_command = None, False
        while True:
            self.skip_blanks("\\")
            if self._skip_comment_or_newline(closer):
                continue
            if self.peek() in ("", ")"):
                if self.take() != closer or blocks or needs_command:
                    raise UnparsableError("something that it opens is not closed")
                return
            start = self.position
            command = self._read_command(feeder, blocks)
            is_missing = self.position == start
            operator = self._take_one_of(_OPERATORS)
            if operator in (";;", ";&", ";;&") and blocks[-1:] == ["esac"]:
                self._read_case_label()
            elif is_missing or operator.startswith(";;"):
                raise UnparsableError(f"{operator} follows no command")
            feeder = command if operator in ("|", "|&") else None
            needs_command = operator in ("&&", "||", "|", "|&")

    def _read_command(self, feeder: SimpleCommand | None, blocks: list[str]) -> SimpleCommand:
        command = SimpleCommand([], feeder)
        try:
            while self.peek() not in ("", "\n", "#", ";", "|", ")") and (self.peek() != "&" or self.peek(2) == "&>"):
                if self.peek() == "(":
                    self._read_parenthesis(command)
                elif not self._read_redirection(command):
                    self._read_word_into(command, blocks)
                self.skip_blanks("\\")
        finally:
            if command.words or command.assignments:
                self.commands.append(command)
        return command

    def _read_word_into(self, command: SimpleCommand, blocks: list[str]) -> None:
        start = self.position
        word = self.take() if self.peek(2) == "!(" and command.is_empty() else self.read_word()
        written = self.text[start : self.position]
        if written.isdigit() and self.peek() in ("<", ">"):
            self._read_redirection(command, descriptor=written)
        elif written in KEYWORDS and self._starts_compound(command):
            self._read_keyword(written, blocks)
        elif not command.words and is_assignment(written):
            command.assignments.append(word)
        else:
            command.words.append(word)

    def _starts_compound(self, command: SimpleCommand) -> bool:
        if command.words in (["time"], ["time", "-p"]):
            self.commands.append(SimpleCommand(command.words))
            command.words = []
        return command.is_empty()

    def _read_parenthesis(self, command: SimpleCommand) -> None:
        if not self._starts_compound(command):
            self.take()
            self.skip_blanks("\\")
            if len(command.words) != 1 or not self.skip(")"):
                raise UnparsableError("a ( stands among a command's words")
            command.words = []  # It was the name of a function.
        elif not self.skip_arithmetic():
            self.take()
            with self.budget:
                self.read_commands(")")

    def _read_keyword(self, keyword: str, blocks: list[str]) -> None:
        self.skip_blanks("\\")
        if keyword in CLOSER_OF:
            blocks.append(CLOSER_OF[keyword])
        elif keyword in CLOSER_OF.values() and (not blocks or blocks.pop() != keyword):
            raise UnparsableError(f"{keyword} closes nothing")
        if keyword in ("for", "select") and not self.skip_arithmetic():
            self._read_data_word()
            if self._read_data_word() == "in":
                while self.peek() not in ("", ";", "\n", "#"):
                    self._read_data_word()
        elif keyword == "case":
            self._read_data_word()
            self._skip_empty_lines()
            self._read_data_word()
            self._read_case_label()
        elif keyword == "function":
            self._read_data_word()
        elif keyword == "[[":
            while self._read_data_word(skipping="&|()<>\n") != "]]":
                if self.peek() in ("", ";"):
                    raise UnparsableError("a closing ]] is missing")

    def _read_data_word(self, skipping: str = "") -> str:
        """A word that is no command, as it was written."""
        start = self.position
        self.read_word()
        if self.position == start and self.peek() and self.peek() in skipping:
            self.take()
        written = self.text[start : self.position]
        self.skip_blanks("\\")
        return written

    def _read_case_label(self) -> None:
        self._skip_empty_lines()
        if self.peek(5).rstrip(" \t\r\n;&|)<>") == "esac":
            return
        self.skip("(")
        while not self.skip(")"):
            if not self._read_data_word(skipping="|") and self.peek() in ("", "\n", ";", "&", "(", "<", ">"):
                raise UnparsableError("a case label is not closed")

    def _read_redirection(self, command: SimpleCommand, descriptor: str = "") -> bool:
        if self.peek() not in "<>&" or self.peek(2) in ("<(", ">("):
            return False
        operator = self._take_one_of(_REDIRECTIONS)
        self.skip_blanks("\\")
        start = self.position
        target = self.read_word()
        if self.position == start:
            raise UnparsableError(f"{operator} has no target")
        if operator in ("<<", "<<-"):
            is_quoted = target != self.text[start : self.position]
            self._heredocs.append((command, target, is_quoted, operator == "<<-"))
        elif operator == "<<<":
            command.stdin = target
        command.redirections.append(descriptor + operator + target)
        return True

    def _take_one_of(self, choices: tuple[str, ...]) -> str:
        for choice in choices if self.text.startswith(choices, self.position) else ():
            if self.skip(choice):
                return choice
        return ""

    def _skip_empty_lines(self) -> None:
        self.skip_blanks("\\")
        while self._skip_comment_or_newline():
            self.skip_blanks("\\")

    def _skip_comment_or_newline(self, closer: str = "") -> bool:
        if self.peek() == "#":
            self.skip_rest_of_line()
            return True
        if not self.skip("\n"):
            return False
        heredocs, self._heredocs = self._heredocs, []
        for command, delimiter, is_quoted, strips_tabs in heredocs:
            command.stdin = self._read_heredoc(delimiter, strips_tabs, closer)
            if not is_quoted:
                with self.budget:
                    command.stdin = self.nested(command.stdin).read_expanding_text()
        return True

    def _read_heredoc(self, delimiter: str, strips_tabs: bool, closer: str) -> str:
        """The body. As in bash, the end of the text ends it too, and so does `EOF)` inside `$(`."""
        rest = self.text[self.position :]
        self.budget.spend(len(rest) // 1024)
        for start in positions(delimiter, rest):
            self.budget.spend()
            line_start, end = start, start + len(delimiter)
            while strips_tabs and rest[line_start - 1 : line_start] == "\t":
                line_start -= 1
            if rest[line_start - 1 : line_start] in ("", "\n") and rest[end : end + 1] in ("", "\n", "\r", closer):
                self.position += end
                self.skip("\r")
                self.skip("\n")
                return rest[:line_start]
        return self.take(len(rest))
