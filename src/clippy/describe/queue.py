"""A person's place in the inbox, and their drafts."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from clippy.describe.offers import Draft
from clippy.model.snapshot import Item


class Queue:
    def __init__(self) -> None:
        self.items: Sequence[Item] = ()
        self.current: Item | None = None
        self.drafts: dict[str, Draft] = defaultdict(Draft)

    def update(self, items: Sequence[Item], reachable: Sequence[Item] | None = None) -> None:
        """A new arrival never replaces the item being read. Items that are not `reachable` only keep their drafts."""
        known = {item.id for item in self.items}
        self.items = items if reachable is None else reachable
        for gone in self.drafts.keys() - {item.id for item in items}:
            del self.drafts[gone]
        same = (item for item in self.items if self.current and item.id == self.current.id)
        cutting_in = (item for item in self.items if item.cuts_in and item.id not in known)
        self.current = next(chain(cutting_in, same, self.items), None)

    def step(self, by: int) -> None:
        if self.current:
            self.current = self.items[(self.items.index(self.current) + by) % len(self.items)]

    @property
    def position(self) -> str:
        return f"{self.items.index(self.current) + 1} of {len(self.items)}" if self.current else ""
