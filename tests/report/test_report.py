"""The page, in a real browser where there is one."""

import json
import re
import shutil

import pytest
from support.commands import invoke, write_answers, write_jsonl

from decontext.report import sample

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
    assert list(sample._parts(text, edits)) == [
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
    assert 'Too doubtful to make\n  "it" -> "the pump"' in invoke(*arguments, "--min-confidence", 0.95).stdout


def test_resolvers_lists_every_model_with_its_scores():
    rows = json.loads(invoke("resolvers", "--json").stdout)
    scored = {(row["resolver"], row["model"]): row for row in rows if "edit_f1" in row}
    assert len(scored) == 6
    assert scored["bert-coref", "base"]["note"] == "fetches FacebookAI/roberta-base once"
    assert all(row["resolver"] in invoke("resolvers").stdout for row in rows)
