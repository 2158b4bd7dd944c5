"""What fixtures and drafts share: pydantic checks their fields, and a refusal names the place and the remedy."""

from collections.abc import Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from recall.problems import RecallError, did_you_mean

_EXPECTED_TEXT = "expected text here; put it in quotes if it starts with [, {, # or !"
_REASONS = {
    "string_type": _EXPECTED_TEXT,
    "string_too_short": _EXPECTED_TEXT,
    "bool_type": "it must be true or false",
    "bool_parsing": "it must be true or false",
    "dict_type": "it must be the call's arguments, such as {sql: DROP TABLE a}",
}
_Item = TypeVar("_Item")


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value in ("", None) else [value]


Text = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Listed = Annotated[list[_Item], BeforeValidator(as_list)]
"""A lone value stands for a list of one."""


class FieldError(RecallError):
    def __init__(self, place: Sequence[str | int], reason: str) -> None:
        super().__init__(reason)
        self.place = place


class Form(BaseModel):
    @classmethod
    def checked(cls, value: object) -> Self:
        """Raises FieldError for the first thing that is wrong."""
        try:
            return cls.model_validate(value)
        except ValidationError as errors:
            error = errors.errors()[0]
            name = [error["ctx"]["name"]] if error["type"] == "unknown_field" else []
            reason = _REASONS.get(error["type"], error["msg"].removeprefix("Value error, "))
            raise FieldError([*error["loc"], *name], reason) from None

    @model_validator(mode="before")
    @classmethod
    def _with_known_names(cls, value: object) -> object:
        known = list(cls.model_fields)
        if not isinstance(value, dict):
            raise ValueError(f"expected `name: value` here, with names among {', '.join(known)}")
        fields = {str(name).strip().lower(): item for name, item in value.items()}
        for name in fields.keys() - known:
            remedy = "put a command that holds `: ` in quotes" if " " in name else did_you_mean(name, known)
            details = {"name": name, "reason": f"unknown field {name[:40]!r}; {remedy}"}
            raise PydanticCustomError("unknown_field", "{reason}", details)
        return fields
