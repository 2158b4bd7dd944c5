"""What ten times as many projects, or values of one claim, cost. Linear is ten times."""

import json
import time
from collections.abc import Callable, Iterator

from bench.report import Figure
from bench.stores import scratch_memory
from recall.memory import save
from recall.memory.card import Card
from recall.memory.conflicts import conflicts
from recall.model.trigger import Trigger
from recall.text.json_data import JsonObject

SIZES = (200, 2000)
REPEATS = 5
LIMIT = 13  # Ten, and some noise.


def figures() -> Iterator[Figure]:
    for what in ("projects", "values"):
        small, large = (_costs(what, size) for size in SIZES)
        for name in small:
            detail = f"{large[name]:.1f} over {small[name]:.1f}"
            yield Figure(f"10 times the {what}: {name}", large[name] / small[name], "x", LIMIT, detail=detail)


def _costs(what: str, size: int) -> dict[str, float]:
    with scratch_memory(with_model=False) as memory:
        projects = [f"example.com/acme/{n}" if what == "projects" else memory.keys[0] for n in range(size)]
        claim: JsonObject = {"claim_key": "port", "triggers": [Trigger("make serve", "command")]}
        with memory.writing():
            memory.store.add_all(
                [Card(f"Port {n}.", project=key, claim_value=str(n), **claim) for n, key in enumerate(projects)]
            )

        def listing(_: int) -> str:
            return json.dumps([pair.to_json() for pair in conflicts(memory, "all")])

        return {
            "a save, ms": _least(lambda n: save(memory, {"content": f"Host {n}.", "claim_value": f"h{n}", **claim})),
            "conflicts, ms": _least(listing),
            "conflicts, kB": len(listing(0)) / 1e3,
        }


def _least(call: Callable[[int], object]) -> float:
    times = []
    for number in range(REPEATS):
        start = time.process_time()
        call(number)
        times.append(time.process_time() - start)
    return min(times) * 1e3
