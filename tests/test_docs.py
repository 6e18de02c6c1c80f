import re
import runpy

import pytest
from support.commands import ROOT

from decontext.training.card import bundled_card

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = [code for page in PAGES for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_runs_and_its_assertions_hold(code):
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_score_tables_are_those_of_the_bundled_models():
    script = runpy.run_path(str(ROOT / "scripts/score_tables.py"))
    for page in script["PAGES"]:
        text = page.read_text("utf-8")
        assert "<!-- table: " in text
        assert script["with_tables"](text) == text, "run scripts/score_tables.py"


@pytest.mark.parametrize(
    "scores", sorted(ROOT.glob("resolvers/*/*/scores.json")), ids=lambda p: "-".join(p.parts[-3:-1])
)
def test_a_card_is_that_of_its_recipe_and_scores(scores):
    assert scores.with_name("README.md").read_text("utf-8") == bundled_card(scores.parent)
