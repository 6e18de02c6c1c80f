import gzip
import json

import pytest
from support import tiny
from support.commands import invoke, write_jsonl

from decontext import Chain, DecontextError, Mention, Resolution
from decontext.corpora.read import find_split, read_documents
from decontext.scoring.queries import query_figures

CONLL = """\
#begin document (bc/show/00/show_0001); part 000
show 0 0 Ann NNP * - - - Al * (0|(1
show 0 1 's POS * - - - Al * 1)
show 0 2 pump NN * - - - Al * 0)
show 0 3 leaks VBZ * - - - Al * -
show 0 4 /. . * - - - Al * -

show 0 0 She PRP * - - - Bo * (1)
show 0 1 ca MD * - - - Bo * -
show 0 2 n't RB * - - - Bo * -
show 0 3 fix VB * - - - Bo * -
show 0 4 it PRP * - - - Bo * (0)
#end document
"""
ROWS = [
    "# newdoc id = GUM_whow_pumps",
    "# global.Entity = eid-etype-head-other",
    "1-2 Ann's _ _",
    "1 Ann NNP Entity=(e0-object-3(e1-person-1",
    "2 's POS Entity=e1)",
    "3 pump NN Entity=e0)",
    "4 leaks VBZ SpaceAfter=No",
    "5 . . _",
    "",
    "# newpar",
    "1 She PRP Entity=(e1-person-1)",
    "2-3 can't _ _",
    "2 ca MD _",
    "3 n't RB _",
    "3.1 _ _ Entity=(e1-person-1)",
    "4 fix VB _",
    "5 it PRP Entity=(e0-object-1)",
]
CONLLU = "".join(
    ("{}\t{}\t_\t_\t{}\t_\t_\t_\t_\t{}".format(*row.split()) if row[:1].isdigit() else row) + "\n" for row in ROWS
)
GAP = (
    "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
    '1\t"Ann" met Tom. She won.\tShe\t15\tAnn\t1\tTRUE\tTom\t10\tFALSE\tx\n'
)


def read(tmp_path, content):
    (tmp_path / "gold").write_text(content, encoding="utf-8", newline="")
    return read_documents(tmp_path / "gold")


@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff\n" + text.replace("\n", "\r\n")], ids=["clean", "windows"]
)
@pytest.mark.parametrize(("content", "genre"), [(CONLL, "bc"), (CONLLU, "whow")], ids=["conll2012", "corefud"])
def test_both_conll_formats_give_natural_text(tmp_path, content, genre, saved):
    first, second = read(tmp_path, saved(content * 2))
    assert first == second
    assert (first.text, first.genre) == ("Ann's pump leaks.\n\nShe can't fix it", genre)
    assert [[first.form(span) for span in chain] for chain in first.chains] == [["ann's", "she"], ["ann's pump", "it"]]
    assert [tag for span, tag in first.tags if first.form(span) in ("'s", "n't")] == ["POS", "RB"]


def test_a_treebank_without_entities_labels_no_coreference(tmp_path):
    assert read(tmp_path, CONLLU.replace("Entity=", "Other="))[0].chains is None


def test_gap_as_tsv_and_as_json_lines(tmp_path):
    (document,) = read(tmp_path, GAP)
    assert document.query.names == (((1, 4), True), ((10, 13), False))
    header, row = (line.split("\t") for line in GAP.splitlines())
    assert read(tmp_path, json.dumps(dict(zip(header, row, strict=True)))) == [document]
    (scores,) = json.loads(invoke("score", tmp_path / "gold", "--resolver", "given", "--json").stdout)
    assert (scores["gap_f1"], scores["gap_masculine_f1"]) == (100, None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CONLL.replace("(0|", ""), "line 4.*never opened"),
        (CONLL.replace("* 0)", "* -"), "line 13.*ends inside"),
        (CONLL.replace("#end document\n", ""), "no #end document"),
        (CONLL.replace("(1)", "1"), "line 8.*brackets"),
        (CONLLU.replace("\tpump", " pump"), "line 6.*10 columns"),
        (GAP.replace("\t15", "\t14"), "line 2.*offset 14"),
        (GAP.replace("TRUE", "maybe"), "TRUE or FALSE"),
        (GAP.replace("\tFALSE\tx", ""), "line 2"),
        ("", "no documents"),
    ],
)
def test_a_fault_names_its_line(tmp_path, content, cause):
    with pytest.raises(DecontextError, match=cause):
        read(tmp_path, content)


def test_kinds_that_a_corpus_never_marks_are_found(tmp_path):
    record = {"text": "I fix its pump", "tokens": [[0, 1], [2, 5], [6, 9], [10, 14]], "clusters": [[[2, 3]]]}
    gold = write_jsonl(tmp_path / "gold", [record] * 60)
    assert read_documents(gold)[0].unlabelled == {"first_and_second_person"}
    assert "not label them: first and second person" in invoke("score", gold, "--resolver", "given").stderr
    assert not read_documents(write_jsonl(gold, [record] * 3))[0].unlabelled


@pytest.mark.parametrize(("name", "content"), [("toy.train.v4_gold_conll.gz", CONLL), ("toy-train.conllu.gz", CONLLU)])
def test_training_reads_the_conll_formats(tmp_path, name, content):
    (tmp_path / name).write_bytes(gzip.compress(content.encode()))
    assert find_split(tmp_path, "toy", "train").name == name
    (tmp_path / "rules.toml").write_text('resolver = "rule-based"\n[[corpora]]\nname = "toy"')
    invoke("train", tmp_path / "rules.toml", "--data", tmp_path, "--out", tmp_path / "model")
    assert "pronoun_match" in json.loads((tmp_path / "model/model.json").read_text())["precisions"]


def test_several_resolvers_are_scored_side_by_side(tmp_path):
    gold = tiny.write_corpus(tmp_path, 1) / "toy.dev.jsonl"
    flags = ["--resolver", "given,rule-based", "--resolver", "bert-coref", "--model", "small"]
    rows = json.loads(invoke("score", gold, *flags, "--json").stdout)
    assert [row["model"] for row in rows] == [None, "default", "small"]
    assert {rows[0][f"{name}_f1"] for name in ("muc", "b3", "ceafe", "conll", "lea", "blanc", "arcs")} == {100}
    assert "Add --resolver bert-coref" in invoke("score", gold, *flags[:2], "--model", "small", status=2).stderr


@pytest.mark.parametrize("form", [str, str.upper, " {} ".format, '"{}"'.format])
def test_gap_as_a_spreadsheet_saves_it(tmp_path, form):
    names = "Text Pronoun Pronoun-offset A A-offset A-coref B B-offset B-coref".split()
    cells = ["Ann met Eve. She left.", "She", "13", "Ann", "0", "TRUE", "Eve", "8", "FALSE"]
    lines = ["\t".join(map(form, names)), "  ", "\t".join(cells), "\t" * 8]
    (tmp_path / "gap.tsv").write_text("\n".join(lines))
    assert [document.chains for document in read_documents(tmp_path / "gap.tsv")] == [(((0, 3), (13, 16)),)]


def test_winogender_s_gap_and_flips(tmp_path):
    rows = [
        {"sentence": f"The nurse told the patient that {word} was late.", "occupation": "nurse"}
        | {"participant": "patient", "answer": 0}
        for word in ("he", "she", "they")
    ]
    documents = read_documents(write_jsonl(tmp_path / "gold.jsonl", rows))
    nurse, patient = Mention(0, 9), Mention(15, 26)
    resolved = [
        (document, Resolution((Chain((chosen, Mention(*document.query.pronoun))),)))
        for document, chosen in zip(documents, (patient, nurse, nurse), strict=True)
    ]
    figures = query_figures(resolved)
    assert figures["winogender_accuracy"] == pytest.approx(200 / 3)
    assert (figures["winogender_gap"], figures["winogender_flips"]) == (-100, 100)
