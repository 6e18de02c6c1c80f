"""A dependency tree as plain Python objects."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from decontext.resolution import Token


@dataclass(slots=True, eq=False)
class Node:
    """A word. `tag` is a Penn tag, and `relation` and `entity` are in spaCy's English label scheme."""

    index: int
    start: int
    end: int
    text: str
    lower: str
    tag: str
    relation: str
    entity: str  # empty outside a named entity
    opens_entity: bool
    sentence: int
    parent: "Node | None" = field(default=None, repr=False)
    children: "list[Node]" = field(default_factory=list, repr=False)  # in text order

    def dependents(self, *relations: str) -> "list[Node]":
        return [child for child in self.children if child.relation in relations]

    def ancestors(self) -> "Iterator[Node]":
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def edge(self, side: int) -> int:
        """The index of the subtree's first word for side 0, or of its last for side -1."""
        node = self
        while node.children and (node.children[side].index < node.index) == (side == 0):
            node = node.children[side]
        return node.index


@dataclass(frozen=True)
class Parse:
    """A text and its words, which form a tree for each sentence."""

    text: str
    nodes: list[Node]

    def tokens(self) -> tuple[Token, ...]:
        return tuple(
            Token(node.start, node.end, node.tag, index == 0 or node.sentence != self.nodes[index - 1].sentence)
            for index, node in enumerate(self.nodes)
        )
