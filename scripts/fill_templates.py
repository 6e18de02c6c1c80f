"""Fill the templates beside this script with jobs, names and genders, as the corpus `templates`.

    python scripts/fill_templates.py DATA/templates.train.jsonl

A language model wrote the templates for this project. `[1 words]` marks a mention of entity 1; `{job1}`, `{name1}`,
`{he1}`, `{him1}`, `{his1}` and `{himself1}` are its slots, and `{1:is|are}` agrees with its pronoun. Every filling is
written with "he", "she" and singular "they", so that the pronoun's gender says nothing about whom it means.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from decontext.support.files import write_text
from decontext.training.genders import first_names

TEMPLATES = Path(__file__).parent / "templates"
FILLINGS = {"roles": 4, "named": 3, "headings": 2}
PRONOUNS = {
    "male": {"he": "he", "him": "him", "his": "his", "himself": "himself"},
    "female": {"he": "she", "him": "her", "his": "her", "himself": "herself"},
    "neutral": {"he": "they", "him": "them", "his": "their", "himself": "themselves"},
}
JOBS = """nurse surgeon pilot florist welder typist midwife roofer banker nanny soldier dancer judge maid trucker chef
dentist stylist miner tutor director assistant guard cleaner professor receptionist farmer designer builder secretary
programmer librarian plumber teacher mechanic therapist executive clerk scientist beautician officer caregiver driver
housekeeper carpenter dietitian lawyer cashier engineer hairdresser manager tailor doctor editor butcher counselor
captain singer electrician baker architect model firefighter babysitter physicist translator coach decorator""".split()


def fill(template: str, generator: random.Random) -> Iterator[str]:
    jobs = dict(zip("12", generator.sample(JOBS, 2), strict=True))
    for gender in PRONOUNS if "{" in template else ["neutral"]:
        sexes = ["male", "female"] if gender == "neutral" else [gender]
        names = {entity: generator.choice(first_names(generator.choice(sexes))).capitalize() for entity in "12"}
        text = re.sub(r"\{\d:([^|]*)\|([^}]*)\}", r"\2" if gender == "neutral" else r"\1", template)
        for entity in "12":
            for slot, word in (PRONOUNS[gender] | {"job": jobs[entity], "name": names[entity]}).items():
                text = text.replace(f"{{{slot}{entity}}}", word)
                text = text.replace(f"{{{slot.capitalize()}{entity}}}", word.capitalize())
        yield text.replace("\\n", "\n").replace("\t", "\n\n")


def record(marked: str) -> dict:
    text, opened, chains = "", [], {}
    for part in re.split(r"(\[\d |\])", marked):
        if re.fullmatch(r"\[\d ", part):
            opened.append((part[1], len(text)))
        elif part == "]":
            entity, start = opened.pop()
            chains.setdefault(entity, []).append([start, len(text)])
        else:
            text += part
    return {"text": text, "clusters": list(chains.values()), "sentences": [], "needs": None}


if __name__ == "__main__":
    generator = random.Random(0)
    texts = [
        text
        for name, times in FILLINGS.items()
        for template in (TEMPLATES / f"{name}.txt").read_text(encoding="utf-8").splitlines() * times
        for text in fill(template, generator)
    ]
    write_text(Path(sys.argv[1]), "".join(json.dumps(record(text)) + "\n" for text in texts))
