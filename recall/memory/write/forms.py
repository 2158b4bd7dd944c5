"""The forms that a card's fields have, as pydantic types, each with what to say when a value does not fit."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from recall.problems import RecallError
from recall.project.files import one_line

MAX_LIST_LENGTH = 50
MAX_IMPORTED_ITEMS = 10_000


class RejectionError(RecallError):
    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(f"{reason}. {remedy}")
        self.reason, self.remedy = reason, remedy


def tidy(text: str) -> str:
    """No database takes a NUL or half of a surrogate pair."""
    return text.replace("\0", "").replace("\r\n", "\n").encode(errors="replace").decode().strip("\ufeff").strip()


def _as_text(value: object) -> object:
    return tidy(str(value)) if type(value) in (int, float) or isinstance(value, str) else value


def _list_of(item: Any, most: int, separator: str = "") -> Any:
    """A lone value is a list of one, or is split at the separator. Empty and repeated items are dropped."""

    def as_list(value: object) -> object:
        if isinstance(value, str) and separator:
            return value.split(separator)
        return [value] if isinstance(value, str | int) else value

    distinct = AfterValidator(lambda items: list(dict.fromkeys(filter(None, items))))
    return Annotated[list[item], Field(max_length=most), BeforeValidator(as_list), distinct]


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str, Field(max_length=1000, pattern=r"^\P{C}*$"), BeforeValidator(_as_text)]
Id = Annotated[str, Field(pattern=r"^\w[\w.:@#/+-]*$", max_length=100), BeforeValidator(_as_text)]
"""It is shown in notes, addresses and command lines."""


class FieldForm:
    def __init__(self, kind: Any, what: str, remedy: str = "Give one, or leave it out.") -> None:
        self._adapter, self._what, self._remedy = TypeAdapter(kind), what, remedy

    def read(self, name: str, value: object) -> Any:
        try:
            return self._adapter.validate_python(value)
        except ValidationError:
            raise RejectionError(f"{name} is not {self._what}", self._remedy) from None


def _lists(most: int) -> dict[str, FieldForm]:
    what, remedy = "a short list", f"Give at most {most} strings."
    return {
        "words": FieldForm(_list_of(Text, most, ","), what, remedy),
        "texts": FieldForm(_list_of(Text, most), what, remedy),
    }


TEXT = FieldForm(Text, "text", "Give a string.")
GIVEN_FORMS = {
    "content": TEXT,
    "text": TEXT,
    "label": FieldForm(Annotated[Text, AfterValidator(one_line)], "text", "Give a string."),
    "share": FieldForm(
        Annotated[float, Field(ge=0, le=1), BeforeValidator(str)], "a number from 0 to 1", "Give one such as 0.8."
    ),
    "switch": FieldForm(bool, "true or false", "Give one of those."),
    **_lists(MAX_LIST_LENGTH),
    "ids": _lists(MAX_LIST_LENGTH)["texts"],
}
"""For what a caller gives."""
IMPORTED_FORMS = {
    **_lists(MAX_IMPORTED_ITEMS),  # Merging makes longer lists than one save may give.
    "id": FieldForm(Id, "a short word", "Use letters, digits and dashes, or leave it out."),
    "ids": FieldForm(_list_of(Id, MAX_IMPORTED_ITEMS), "a list of short words", "Use letters, digits and dashes."),
    "name": FieldForm(Name, "a short line of text"),
    "names": FieldForm(_list_of(Name, MAX_IMPORTED_ITEMS), "a list of short lines"),
    "count": FieldForm(Annotated[int, Field(ge=0, lt=10**9), BeforeValidator(str)], "a whole number"),
}
"""For what only an import may give, or may give more of."""
