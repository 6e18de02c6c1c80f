"""The page, in a real browser where there is one."""

import json
import re
import shutil

import pytest
from support.commands import invoke, output_rows, write_answers, write_jsonl

from decontext.report import chunks, sample

HOSTILE = '</script><img src=x onerror="document.title=1"> <!-- $script 🍺'


def row(text, question="Why?"):
    return {"question": question, "answer": text}


@pytest.fixture
def report(tmp_path, toy):
    def make(source, *flags):
        invoke("run", source, "--resolver", "toy", "--markup", "text", "--out", tmp_path / "out", *flags)
        invoke("report", tmp_path / "out")
        return tmp_path / "out/report.html"

    return make


def data_of(path):
    return json.loads(re.search(r'application/json">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.fixture
def page():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (path := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=flags, chromium_sandbox=False)
        opened, faults = browser.new_page(), []
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("console", lambda message: faults.append(message.text))
        opened.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))
        yield opened
        browser.close()
    assert faults == []


def test_the_page_in_a_browser(tmp_path, report, page):
    rows = [row(f"{HOSTILE} The pump leaks. Fix it.", HOSTILE), row("No edit."), row("The valve and its seal.")]
    page.goto(report(write_jsonl(tmp_path / "<b>.jsonl", rows + [row("The hose. Fix it.")] * 50)).as_uri())
    assert page.locator("#totals dd").all_inner_texts()[:3] == ["53", "52", "52"]
    assert page.locator("#words span").all_inner_texts() == ["it", "51", "its", "1"]
    assert page.locator("h3").first.inner_text() == HOSTILE
    assert page.locator("article p").first.inner_text().startswith(HOSTILE)
    assert page.locator("img, b").count() == 0

    page.locator(".edit").first.hover()
    assert page.locator(".lit").all_inner_texts() == ["The pump"]
    page.mouse.move(0, 0)
    page.locator(".edit").nth(1).focus()
    assert page.locator(".lit").all_inner_texts() == ["The valve"]

    assert page.locator("article").count() == 40
    page.click("#more")
    assert (page.locator("article").count(), page.is_visible("#more")) == (52, False)
    page.fill("#search", "VALVE'S")
    assert page.inner_text("#count") == "1 edit in 1 answer"
    page.fill("#slider", "0.91")
    assert page.inner_text("#count") == "0 edits in 0 answers"


def test_the_chunks_in_a_browser(tmp_path, report, page):
    texts = ["", f"The pump leaks. {HOSTILE} Some days pass. Fix it.", "<>", "The valve leaks."]
    path = report(write_jsonl(tmp_path / "in.jsonl", [row(text, HOSTILE) for text in texts]), "--chunk-words", 1)
    stored = output_rows(path.parent, folder="chunks")
    page.goto(path.as_uri())
    assert page.inner_text("#count") == f"{len(stored)} chunks"
    shown = [float(text.split()[-1]) for text in page.locator(".probability").all_inner_texts()]
    assert shown == pytest.approx(sorted(chunk["stands_alone"] for chunk in stored), abs=0.0051)
    assert (page.locator("h3").first.inner_text(), page.locator("img").count()) == (HOSTILE, 0)
    page.fill("#search", "fix the pump")
    assert page.locator("article del, article ins").all_inner_texts() == ["it", "the pump"]
    assert page.locator("article .left-out").first.inner_text().endswith("Some days pass.")
    page.click("#view-edits")
    assert page.inner_text("#count") == "1 edit in 1 answer"


def test_a_chunk_is_shown_in_its_own_text_across_shards_and_row_groups(tmp_path, report):
    rows = [row(f"Pump{number} leaks." if number % 3 else "", str(number)) for number in range(1300)]
    path = report(write_jsonl(tmp_path / "in.jsonl", rows), "--chunk-words", 5, "--shard-rows", 1100)
    shown = data_of(path)["sample"]["chunks"]["shown"]
    assert {chunk["title"]: chunk["parts"] for chunk in shown} == {
        str(number): [["own", f"Pump{number} leaks.", None]] for number in range(1300) if number % 3
    }


def test_a_chunk_s_parts_show_cuts_carried_sentences_and_edits():
    text = "Hello. Boil it. " + "Wait. " * 40 + "Then cool it. Bye."
    start = text.index("Then")
    edit = {"start": start + 10, "end": start + 12, "text": "the wort"}
    parts = list(
        chunks._parts(text, {"start": start, "end": start + 13, "carried": [{"start": 7, "end": 15}], "edits": [edit]})
    )
    assert parts.pop(2) == ("left-out", "Wait. " * 11 + "…" + " Wait." * 11, None)
    assert parts == [
        ("left-out", "Hello.", None),
        ("carried", "Boil it.", None),
        ("own", "Then cool ", None),
        ("own", "it", "the wort"),
        ("own", ".", None),
        ("left-out", "Bye.", None),
    ]


def test_an_antecedent_in_the_question_is_lit_there_and_not_in_the_text():
    edits = [{"start": 0, "end": 2, "antecedent_start": 3, "antecedent_end": 8, "antecedent_in": "context"}]
    assert list(sample._parts("It is dark.", edits, "text")) == [("It", 0, []), (" is dark.", None, [])]
    assert list(sample._parts("Is stout?", edits, "context")) == [
        ("Is ", None, []),
        ("stout", None, [0]),
        ("?", None, []),
    ]


def test_a_large_run_is_sampled_the_same_way_each_time(tmp_path, report, monkeypatch):
    monkeypatch.setattr(sample, "_ROW_GROUPS", 1)
    monkeypatch.setattr(sample, "_ANSWERS", 30)
    path = report(write_answers(tmp_path / "in.jsonl", 3000), "--shard-rows", 250)
    data = data_of(path)
    assert (data["totals"]["rows"], data["sample"]["rows"], len(data["sample"]["answers"])) == (3000, 1000, 30)
    assert data["sample"]["histogram"] == [0] * 18 + [1000, 0]
    invoke("report", path.parent)
    assert data_of(path) == data


def test_parts_join_to_the_text_where_an_antecedent_holds_an_edit():
    text = "Ann and her dog; they're in."
    edits = [
        {"start": 8, "end": 11, "antecedent_start": 0, "antecedent_end": 3},
        {"start": 17, "end": 24, "antecedent_start": 0, "antecedent_end": 10},
    ]
    assert list(sample._parts(text, edits, "text")) == [
        ("Ann", None, [0, 1]),
        (" and ", None, [1]),
        ("her", 0, [1]),
        (" dog; ", None, []),
        ("they're", 1, []),
        (" in.", None, []),
    ]


def test_someone_elses_page_stays(tmp_path, report):
    path = report(write_answers(tmp_path / "in.jsonl", 2))
    path.write_text("mine")
    assert "not written by decontext" in invoke("report", path.parent, status=2).stderr
    assert path.read_text() == "mine"


def test_explain_shows_chains_edits_and_those_held_back(toy):
    arguments = ["rewrite", "The pump leaks.\x1b Fix it.", "--resolver", "toy", "--explain"]
    assert invoke(*arguments).stdout.splitlines() == [
        "The pump leaks.\\x1b Fix the pump.",
        "",
        "Entity chain",
        '  1. "The pump" (at 0)',
        '  2. "it" (at 21, 0.90 to 1)',
        "Edits",
        '  "it" -> "the pump" (at 21, pronoun, 0.90)',
    ]
    assert "0.900 is below 0.95" in invoke(*arguments, "--min-confidence", 0.95).stdout


def test_resolvers_lists_every_model_with_its_scores():
    rows = json.loads(invoke("resolvers", "--json").stdout)
    scored = {(row["resolver"], row["model"]): row for row in rows if "edit_f1" in row}
    assert len(scored) == 7
    assert scored["bert-coref", "base"]["note"] == "fetches FacebookAI/roberta-base once"
    assert all(row["resolver"] in invoke("resolvers").stdout for row in rows)
