"""The URL of a team's server. It may hold a password, so no message repeats it."""

from recall.problems import RecallError

_SCHEMES = ("postgresql://", "postgres://")
_WHERE = "the store's URL (RECALL_STORE_URL, or store_url in your own config.yaml)"
_PLAIN_PARAMETERS = ("host", "hostaddr", "port", "dbname", "user", "service")


def check(url: str) -> None:
    if reason := _fault_in(url):
        raise unusable(reason)


def unusable(reason: str) -> RecallError:
    return RecallError(f"{_WHERE} {reason}")


def without_password(url: str) -> str:
    """The parts of a URL that say which database it is, or "" if those cannot be told from the rest."""
    if _fault_in(url):
        return ""
    login, at, rest = url.partition("://")[2].rpartition("@")
    address, _, query = rest.partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair.partition("=")[0] in _PLAIN_PARAMETERS)
    return f"postgresql://{login.partition(':')[0]}{at}{address}{'?' * bool(kept)}{kept}"


def _fault_in(url: str) -> str:
    if not url.startswith(_SCHEMES) or not url.isprintable():
        return "is not of the form postgresql://user@host:5432/database; mend it, or unset it to use SQLite"
    login, _, rest = url.partition("://")[2].rpartition("@")
    # libpq would take a part of such a password for the host, and name it in its errors.
    if any(mark in login for mark in "@/?"):
        return "is ambiguous; in a name or a password, write @ as %40, / as %2F and ? as %3F"
    hosts = rest.partition("?")[0].partition("/")[0].split(",")
    if any(host.rpartition("]")[2].partition(":")[2].strip("0123456789") for host in hosts):
        return "has a port that is not a number; write it as postgresql://user:password@host:5432/database"
    return ""
