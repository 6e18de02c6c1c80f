"""Reading event labels, and scoring against them."""

import pytest
from support.commands import write_jsonl

from decontext import Chain, DecontextError, Mention, Resolution
from decontext.corpora.document import Document
from decontext.corpora.read import read_documents
from decontext.scoring.events import event_figures, lemma
from decontext.training.documents import choose_documents
from decontext.training.recipe import CorpusSettings

TEXT = '<DOC id="a">\r\nThey met. The talks broke down.</DOC>'
NUGGETS = [
    "#BeginOfDocument a",
    "gold\ta\tE1\t19,22\tmet\tContact_Meet\tActual",
    "gold\ta\tE2\t28,33\ttalks\tcontact.meet\tActual\t1",
    "gold\ta\tE3\t34,39;40,44\tbroke down\tConflict_End\tOther",
    "@Coreference\tR1\tE1,E2",
    "@After\tR2\tE1,E3",
    "#EndOfDocument",
]


def read_nuggets(folder, lines):
    (folder / "source").mkdir()
    (folder / "source/a.xml").write_bytes(TEXT.encode())
    (folder / "gold.tbf").write_text("\r\n".join(lines), encoding="utf-8-sig")
    (document,) = read_documents(folder / "gold.tbf")
    return document, [(document.text[start:end], subtype) for (start, end), subtype in document.triggers]


def test_nuggets_by_character(tmp_path):
    document, triggers = read_nuggets(tmp_path, NUGGETS)
    assert triggers == [("met", "contactmeet"), ("talks", "contactmeet"), ("broke down", "conflictend")]
    assert (document.event_chains, document.chains) == (((0, 1),), None)
    assert document.text.strip() == "They met. The talks broke down."


def test_nuggets_by_token(tmp_path):
    (tmp_path / "a.tab").write_text("token_id\ttoken_str\ttkn_begin\ttkn_end\nt6\tbroke\t34\t38\nt7\tdown\t40\t43\n")
    lines = [NUGGETS[0], "gold\ta\tE1\tt6,t7\tbroke down\tEnd\tActual", NUGGETS[-1]]
    assert read_nuggets(tmp_path, lines)[1] == [("broke down", "end")]


@pytest.mark.parametrize(
    ("number", "line", "message"),
    [
        (0, "#BeginOfDocument ../a", "neither beside it"),
        (1, "gold a E1 19,22 met Meet Actual", "separated by tabs"),
        (1, "gold\ta\tE1\t19,220\tmet\tMeet\tActual", "not within its text"),
        (1, "gold\ta\tE1\tt3\tmet\tMeet\tActual", "counts tokens"),
        (2, NUGGETS[1], "listed twice"),
        (4, "@Coreference\tR1\tE1,E9", "E9"),
        (6, "", "no #EndOfDocument"),
    ],
)
def test_faulty_nuggets(tmp_path, number, line, message):
    with pytest.raises(DecontextError, match=message):
        read_nuggets(tmp_path, [*NUGGETS[:number], line, *NUGGETS[number + 1 :]])


def test_event_mentions_lend_their_heads(tmp_path):
    record = {
        "text": "the long trip it",
        "tokens": [[0, 3], [4, 8], [9, 13], [14, 16]],
        "heads": [2, 2, 2, 3],
        "clusters": [[[0, 3], [3, 4]]],
        "entity_mentions": [[0, 3, "event"], [3, 4, "event"]],
    }
    (document,) = read_documents(write_jsonl(tmp_path / "a.jsonl", [record]))
    assert (document.triggers, document.event_chains) == ((((9, 13), None), ((14, 16), None)), ((0, 1),))
    assert not document.has_subtypes


def test_figures_worked_by_hand():
    """The key is {killed, murder} {kills} {fled}. The response mistypes "fled", and "said" is unlabelled."""
    text = "killed murder kills fled said"
    killed, murder, kills, fled, said = (0, 6), (7, 13), (14, 19), (20, 24), (25, 29)
    triggers = ((killed, "die"), (murder, "die"), (kills, "die"), (fled, "move"))
    document = Document(text, None, labelled=((0, 24),), triggers=triggers, event_chains=((0, 1),))
    found = [[killed, murder, said], [kills], [fled]]
    chains = tuple(Chain(tuple(Mention(*span, label="die") for span in chain), "event") for chain in found)
    figures = event_figures([(document, Resolution(chains))])
    assert [figures[f"trigger_{name}"] for name in ("precision", "recall", "f1")] == [75, 75, 75]
    # MUC finds the one link. B3 gets 3 of 4 mentions, CEAFe 2 of 3 chains, and BLANC 1 of 1 and 2 of 5 pairs.
    assert figures["avg_f"] == pytest.approx(100 * (1 + 3 / 4 + 2 / 3 + (1 + 2 / 5) / 2) / 4)
    # By lemma it is {killed, kills} {murder} {fled}: no link, 2 of 4, (2/3 + 2/3) of 3, then 0 of 1 and 1 of 5.
    assert figures["same_lemma_avg_f"] == pytest.approx(100 * (0 + 2 / 4 + 4 / 9 + (0 + 1 / 5) / 2) / 4)
    assert set(event_figures([(document, Resolution(()))]).values()) == {None}


@pytest.mark.parametrize(
    "words", [("Killed", "kills", "killing"), ("struck", "strikes"), ("Checks Into", "check into")]
)
def test_inflections_share_a_lemma(words):
    assert len(set(map(lemma, words))) == 1


def test_ignoring_triggers_ignores_their_chains(tmp_path):
    document, _ = read_nuggets(tmp_path, NUGGETS)
    (chosen,) = choose_documents([document], CorpusSettings("toy", ignore=("triggers",)))
    assert (chosen.triggers, chosen.event_chains) == (None, None)
