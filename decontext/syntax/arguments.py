"""An event's arguments and their roles, read off dependency paths (Lu and Ng 2021, section 5)."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from decontext.syntax.tree import Node

WordSpan = tuple[int, int]  # the first word and the last
Role = tuple[str, ...]

_LONGEST_PATH = 3


def compare_arguments(
    nodes: Sequence[Node], triggers: Sequence[WordSpan], entities: Mapping[WordSpan, Hashable]
) -> NDArray[np.bool_]:
    """Return [triggers, triggers, 2]: whether two events share a role, and whether different entities fill one.

    `entities` gives each entity mention's chain. A role that has several fillers agrees if any of them does.
    """
    by_head = defaultdict(set)
    for span, chain in entities.items():
        by_head[head_of(nodes, span)].add(chain)
    fillers: dict[Role, dict[int, set[Hashable]]] = defaultdict(lambda: defaultdict(set))
    for index, (first, last) in enumerate(triggers):
        for node, role in roles(head_of(nodes, (first, last))).items():
            if node in by_head and not first <= node.index <= last:
                fillers[role][index] |= by_head[node]
    result = np.zeros((len(triggers), len(triggers), 2), dtype=bool)
    for events in fillers.values():
        chains = list(set().union(*events.values()))
        filled = np.array([[chain in found for chain in chains] for found in events.values()])
        pairs = np.ix_(list(events), list(events))
        result[..., 0][pairs] = True
        result[..., 1][pairs] |= ~(filled @ filled.T)
    return result


def head_of(nodes: Sequence[Node], span: WordSpan) -> Node:
    """The span's word that is nearest the root, or the last such."""
    return min(reversed(nodes[span[0] : span[1] + 1]), key=lambda node: sum(1 for _ in node.ancestors()))


def roles(trigger: Node) -> dict[Node, Role]:
    """The labels on the path to each word within reach. A step towards the root is marked with ^."""
    paths: dict[Node, Role] = {trigger: ()}
    for node in (queue := [trigger]):
        if len(paths[node]) < _LONGEST_PATH:
            steps = [(child, child.relation) for child in node.children]
            for other, label in [*steps, (node.parent, f"^{node.relation}")]:
                if other is not None and other not in paths:
                    paths[other] = (*paths[node], label)
                    queue.append(other)
    del paths[trigger]
    return paths
