"""Search: BM25 alone, or half BM25 and half cosine where there is a model."""

from typing import NamedTuple
from unicodedata import normalize

from recall.memory import tiers
from recall.memory.browse import list_cards
from recall.memory.card import KNOWLEDGE, STATUSES, TIERS, Card
from recall.memory.categories import categories
from recall.memory.embedding.loading import Embedder
from recall.memory.handle import Memory
from recall.memory.retrieval.query import exactness, is_unseen, literals, search_terms
from recall.memory.store.base import Hits
from recall.memory.store.selection import EVERYTHING, Selection
from recall.problems import RecallError
from recall.text.json_data import JsonObject
from recall.text.terms import terms_of

MAX_QUERY_LENGTH = 10_000
MAX_RESULTS = 1000
_POOL = 300
_RERANKED = 20
_RERANKED_FOR_LITERALS = 60
_HOLDERS = 100
_UNRELATED_COSINE = 0.15


class SearchHit(NamedTuple):
    card: Card
    score: float


class Found(NamedTuple):
    retrieval_id: str
    mode: str
    hits: list[SearchHit]
    hints: list[str]

    def to_json(self) -> JsonObject:
        results = [{**hit.card.stated(), "score": round(hit.score, 4)} for hit in self.hits]
        return {"retrievalId": self.retrieval_id, "mode": self.mode, "results": results, "hints": self.hints}


def search(memory: Memory, query: str, selection: Selection | None = None, limit: int = 10) -> Found:
    """`selection` comes from `browse.select`. With every tier in it, a weak match brings in the knowledge base."""
    query = normalize("NFC", query.encode(errors="replace").decode()).replace("\0", " ").strip()
    if not 0 < len(query) <= MAX_QUERY_LENGTH:
        raise RecallError(f"a query is from 1 to {MAX_QUERY_LENGTH} characters; say what you are looking for")
    if not 0 < limit <= MAX_RESULTS:
        raise RecallError(f"the limit is from 1 to {MAX_RESULTS}")
    selection = selection or memory.scope()
    wanted = selection.statuses or STATUSES
    if "stale" in wanted and "active" not in wanted:  # A card whose file has changed is stored as it was.
        selection = selection._replace(statuses=STATUSES, ids=[card.id for card in list_cards(memory, selection)])
    embedder, hint = _ready_embedder(memory)
    ranking = _Ranking(memory, query, embedder, limit)
    hits = ranking.among(selection)
    if tuple(selection.tiers or ()) == TIERS and _is_weak(query, hits):
        wider = selection._replace(tiers=(*TIERS, KNOWLEDGE))
        if memory.store.count(wider._replace(tiers=[KNOWLEDGE])):
            hits = ranking.among(wider)
    hits = [hit for hit in hits if hit.card.status in wanted]
    retrieval_id = tiers.log_retrieval(memory, [hit.card.id for hit in hits])
    return Found(
        retrieval_id, "hybrid" if embedder else "keyword", hits, list(filter(None, [hint, memory.store.notice]))
    )


def _ready_embedder(memory: Memory) -> tuple[Embedder | None, str]:
    if not (embedder := memory.embedder()):
        return None, memory.model_hint
    from recall.memory.retrieval.vectors import FEW, embed_missing

    if (left := embed_missing(memory.store, embedder, memory.catch_up_seconds)) > FEW:
        return None, f"search is by keyword until {left} more cards are embedded; `recall model fetch` does them now"
    return embedder, ""


class _Ranking:
    def __init__(self, memory: Memory, query: str, embedder: Embedder | None, limit: int) -> None:
        self._memory, self._query, self._limit = memory, query, limit
        self._literals = literals(query)
        self._meaning = (embedder.name, embedder.embed([query])[0]) if embedder else None

    def among(self, selection: Selection) -> list[SearchHit]:
        scores = self._blended(self._keyword_scores(selection), selection)
        depth = self._limit + (_RERANKED_FOR_LITERALS if self._literals else _RERANKED)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:depth]
        weights = {name: category.weight for name, category in categories(self._memory.store).items()}
        cards = self._memory.store.cards(EVERYTHING._replace(ids=best), "newest")
        hits = [SearchHit(card, scores[card.id] * self._standing(card, weights)) for card in cards]
        hits = sorted(hits, key=lambda hit: -hit.score)[: self._limit]
        return [hit._replace(card=self._memory.as_of_now(hit.card)) for hit in hits]

    def _keyword_scores(self, selection: Selection) -> Hits:
        """From 0 to 1, the best being 1."""
        store, pool = self._memory.store, max(_POOL, self._limit)
        scores = _over_best(store.keyword_hits(search_terms(self._query), selection, pool))
        if unseen := next(filter(is_unseen, self._literals), ""):
            for card in store.cards(EVERYTHING._replace(ids=[*store.substring_hits(unseen, selection, _HOLDERS)])):
                if exact := exactness(unseen, card.content):
                    scores[card.id] = scores.get(card.id, 0) + exact / len(search_terms(self._query) or [unseen])
        if not scores and len(self._query.split()) == 1:
            return store.substring_hits(self._query, selection, pool)
        return _over_best(scores)

    def _blended(self, by_keyword: Hits, selection: Selection) -> Hits:
        if not self._meaning:
            return by_keyword
        from recall.memory.retrieval.vectors import nearest

        cosines, lowest = nearest(self._memory.store, *self._meaning, selection, self._limit + _RERANKED, by_keyword)
        spread = max(cosines.values(), default=0) - lowest
        by_meaning = {
            id: (cosine - lowest) / spread if spread else 1
            for id, cosine in cosines.items()
            if cosine >= _UNRELATED_COSINE or id in by_keyword
        }
        # A card with no vector yet goes by its keywords alone.
        return by_keyword | {id: (by_keyword.get(id, 0) + score) / 2 for id, score in by_meaning.items()}

    def _standing(self, card: Card, weights: dict[str, float]) -> float:
        """A nudge for the category, the importance, and punctuation that is there as it was typed."""
        exact = max((exactness(literal, card.content) for literal in self._literals), default=0)
        return (1 + (weights.get(card.category, 1) - 1) * 0.2) * (1 + (card.importance - 0.5) * 0.1) * (1 + exact / 2)


def _over_best(scores: Hits) -> Hits:
    best = max(scores.values(), default=1)
    return {id: score / best for id, score in scores.items()}


def _is_weak(query: str, hits: list[SearchHit]) -> bool:
    terms = search_terms(query)
    held = {term[:5] for term in terms_of(hits[0].card.content)} if hits else set()
    return sum(term[:5] in held for term in terms) * 2 <= len(terms)
