"""How many texts with a secret are refused, and how many ordinary ones."""

import json
import random
import string
from collections.abc import Iterator

from bench.data import DATA
from bench.report import Figure
from recall.text.secrets import find_secret

FILLINGS = 50


def figures() -> Iterator[Figure]:
    cases = [json.loads(line) for line in (DATA / "secret-cases.jsonl").read_text(encoding="utf-8").splitlines()]
    chance = random.Random(1)
    secret = [_filled(case["text"], chance) for case in cases if case["secret"] for _ in range(FILLINGS)]
    ordinary = [case["text"] for case in cases if not case["secret"]]
    yield Figure("secrets found", _refused(secret), "%", at_least=90, detail=f"of {len(secret)}")
    yield Figure("ordinary texts refused", _refused(ordinary), "%", at_most=10, detail=f"of {len(ordinary)}")


def _filled(text: str, chance: random.Random) -> str:
    password = "".join(chance.choices(string.ascii_letters + string.digits, k=chance.randint(10, 16)))
    return text.replace("<P>", password).replace("<K>", f"{chance.getrandbits(128):032x}")


def _refused(texts: list[str]) -> float:
    return 100 * sum(bool(find_secret(text)) for text in texts) / len(texts)
