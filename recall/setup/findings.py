from typing import NamedTuple

OK, WARNING, PROBLEM = "ok", "warning", "problem"


class Finding(NamedTuple):
    """One line of `recall doctor`."""

    area: str
    status: str
    message: str
