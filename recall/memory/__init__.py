"""The memory store as a library. `open_memory` gives the `Memory` that every other function takes first.

    with open_memory(find_project()) as memory:
        save(memory, {"content": "Deploy with `make ship`.", "category": "commands"})
        search(memory, "how do we deploy?")

Names load when they are first used, because hooks import a few light modules of this package.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.memory.card import Card as Card
    from recall.memory.card import Trigger as Trigger
    from recall.memory.findings import save_finding as save_finding
    from recall.memory.handle import Memory as Memory
    from recall.memory.handle import open_memory as open_memory
    from recall.memory.record_store import RecordStore as RecordStore
    from recall.memory.record_store import open_records as open_records
    from recall.memory.retrieval.ranking import search as search
    from recall.memory.write.saving import save as save
else:
    _PLACES = {
        "Card": "card:Card",
        "Trigger": "card:Trigger",
        "save_finding": "findings:save_finding",
        "Memory": "handle:Memory",
        "open_memory": "handle:open_memory",
        "RecordStore": "record_store:RecordStore",
        "open_records": "record_store:open_records",
        "Notebook": "record_store:RecordStore",
        "open_notebook": "record_store:open_records",
        "search": "retrieval.ranking:search",
        "save": "write.saving:save",
    }

    def __getattr__(name: str) -> object:
        if name not in _PLACES:
            raise AttributeError(name)
        module, _, attribute = _PLACES[name].partition(":")
        return getattr(__import__(f"{__name__}.{module}", fromlist=[attribute]), attribute)
