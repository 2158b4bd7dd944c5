"""Whether search finds the right note, and whether the write gate tells pairs of notes apart."""

from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

from bench.data import DATA
from bench.labelled import notes, questions
from bench.report import Figure
from bench.stores import modes, scratch_memory
from recall.memory import save, search
from recall.memory.findings import save_finding
from recall.memory.handle import Memory


class Outcome(NamedTuple):
    relation: str
    is_related: bool
    is_flagged: bool
    is_lost: bool


def figures() -> Iterator[Figure]:
    for mode, with_model in modes().items():
        with scratch_memory(with_model=with_model) as memory:
            yield from _search_figures(mode, memory)
            yield from _pair_figures(mode, pair_outcomes(memory))


def _search_figures(mode: str, memory: Memory) -> Iterator[Figure]:
    for depth, share in recall_at(memory, (1, 10)).items():
        yield Figure(f"{mode}: recall at {depth}", share, "", detail=f"{len(questions())} questions")


def recall_at(memory: Memory, depths: tuple[int, ...]) -> dict[int, float]:
    """The mean share of a question's answers that are among the first results, once the notes are saved."""
    for note in notes():
        save(memory, {"content": note.content, "category": note.category})
    name_of = {note.content: note.id for note in notes()}
    results = [
        (question.answers, [name_of[hit.card.content] for hit in search(memory, question.text).hits])
        for question in questions()
    ]
    return {
        depth: mean(len(answers & {*names[:depth]}) / len(answers) for answers, names in results) for depth in depths
    }


def pair_outcomes(memory: Memory) -> list[Outcome]:
    lines = (DATA / "memory-pairs.tsv").read_text(encoding="utf-8").splitlines()[1:]
    return [_outcome(memory, f"pair-{number}", *line.split("\t")) for number, line in enumerate(lines)]


def _outcome(memory: Memory, project: str, relation: str, stored: str, new: str) -> Outcome:
    """Both notes are saved as cards in a project of their own, and as findings in another."""
    for text in (stored, new):
        answer = save(memory, {"content": text, "project": project})
        finding = save_finding(memory, text, {"project": f"{project}-findings"}, confirm=True)
    is_lost = not answer.result.startswith("saved") or finding["status"] != "ok"
    return Outcome(relation, bool(answer.related), any(found.conflicts for found in answer.related), is_lost)


def _pair_figures(mode: str, outcomes: list[Outcome]) -> Iterator[Figure]:
    def share(name: str, field: str, *relations: str, **target: float | None) -> Figure:
        flags = [getattr(outcome, field) for outcome in outcomes if outcome.relation in relations]
        figure = Figure(f"{mode}: {name}", 100 * mean(flags), "%", detail=f"{sum(flags)} of {len(flags)}")
        return figure._replace(at_most=target.get("at_most"), at_least=target.get("at_least"))

    yield share("contradictions merged or dropped", "is_lost", "contradiction", at_most=0)
    yield share("duplicates and contradictions related", "is_related", "duplicate", "contradiction", at_least=85)
    yield share("distinct pairs related", "is_related", "distinct", at_most=33.4)
    yield share("contradictions flagged as conflicts", "is_flagged", "contradiction")
    yield share("duplicates flagged as conflicts", "is_flagged", "duplicate")
