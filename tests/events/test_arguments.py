from decontext.syntax.arguments import compare_arguments, roles
from decontext.syntax.tree import Node


def tree(*words):
    """Each word is its parent's index and its relation."""
    nodes = [Node(index, 0, 0, "", "", "", relation, "", False, 0) for index, (_, relation) in enumerate(words)]
    for node, (parent, _) in zip(nodes, words, strict=True):
        if parent is not None:
            node.parent = nodes[parent]
            node.parent.children.append(node)
    return nodes


def test_a_role_is_a_path_shorter_than_four():
    # Police arrived at gates of hospitals
    nodes = tree((1, "nsubj"), (None, "ROOT"), (1, "prep"), (2, "pobj"), (3, "prep"), (4, "pobj"))
    found = {node.index: role for node, role in roles(nodes[1]).items()}
    assert found == {0: ("nsubj",), 2: ("prep",), 3: ("prep", "pobj"), 4: ("prep", "pobj", "prep")}
    assert roles(nodes[3])[nodes[0]] == ("^pobj", "^prep", "nsubj")


def test_events_clash_where_other_entities_fill_a_role():
    # Police slapped. They assaulted. Guards beat. Rained.
    nodes = tree(*[word for verb in (1, 3, 5) for word in ((verb, "nsubj"), (None, "ROOT"))], (None, "ROOT"))
    entities = {(0, 0): "police", (2, 2): "police", (4, 4): "guards"}
    with_first = compare_arguments(nodes, [(1, 1), (3, 3), (5, 5), (6, 6)], entities)[1:, 0]
    assert with_first.tolist() == [[True, False], [True, True], [False, False]]
