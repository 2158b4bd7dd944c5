"""A process that writes to the store, for the tests of durability. Each line that it prints is an acknowledgement."""

import sys
import time
from itertools import count, islice

from recall.homes import find_project
from recall.memory import open_memory, save
from recall.memory.card import Card
from recall.memory.store.sqlite_schema import MIGRATIONS

NEXT_STEP = ("CREATE TABLE IF NOT EXISTS migrated (times)", "INSERT INTO migrated VALUES (1)")


def save_cards(memory, name, how_many):
    for number in islice(count(), how_many):
        print(save(memory, {"content": f"Fact {number} of {name}.", "triggers": [f"make {name}-{number}"]}).card.id)


def stall_in_a_transaction(memory):
    with memory.writing():
        memory.store.run("PRAGMA cache_size = 1")  # So that what is uncommitted reaches the file.
        for _ in range(50):
            memory.store.put(Card("Uncommitted. " * 300))
        print("stalled")
        sys.stdin.readline()


def announce_the_first_wait():
    """The store sleeps only between two attempts at a lock."""
    sleep = time.sleep

    def announce(seconds):
        time.sleep = sleep
        print("waiting")

    time.sleep = announce


def main(mode, name="w", how_many=None):
    if mode == "newer":
        MIGRATIONS.append(NEXT_STEP)
    if mode == "announce":
        announce_the_first_wait()
    print("ready")
    sys.stdin.readline()
    with open_memory(find_project(), wait=120) as memory:
        save_cards(memory, name, how_many and int(how_many))
        if mode == "stall":
            stall_in_a_transaction(memory)


if __name__ == "__main__":
    main(*sys.argv[1:])
