"""Stack Exchange dumps."""

import json
import logging
import re
from collections import Counter
from collections.abc import Generator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from decontext.errors import DecontextError
from decontext.sources.source import BATCH_ROWS, Batches, Columns, ReadLog, ReadOptions, Source, counted
from decontext.sources.xml_rows import read_rows
from decontext.support.batches import batched
from decontext.support.disk_map import DiskMap

Post = dict[str, str]  # the attributes of a row

SCHEMA = pa.schema(
    {
        "question_id": pa.string(),
        "question": pa.string(),
        "answer_id": pa.string(),
        "answer": pa.string(),
        "label": pa.int64(),
        "score": pa.int64(),
        "url": pa.string(),
        "license": pa.string(),
    }
)
_QUESTION, _ANSWER = "1", "2"
_FABRICATED_ANSWER = "1000000010"  # Stack Exchange puts it in every site's dump, and on no site
_LOOK_AHEAD = 20_000  # posts after a preview's last answer, in which its missing questions are sought
_OWN_DOMAINS = {
    name: f"{name}.com" for name in ("stackoverflow", "superuser", "serverfault", "askubuntu", "stackapps")
}
_OWN_DOMAINS["mathoverflow"] = "mathoverflow.net"
_DOMAIN = re.compile(r"(?:[a-z0-9]+\.)+(?:com|net)\b")

_log = logging.getLogger(__name__)


def open_dump(path: Path, options: ReadOptions, log: ReadLog) -> Source:
    """Open a dump as a row per answer. A first pass indexes the questions, as an answer can stand before its own."""
    questions, licences, answers = DiskMap[str](), set[str](), 0
    preview = DiskMap[str]()  # its answers by number, as a .7z would take long to reach them a second time
    awaited: set[str] = set()  # the questions of those answers that have not come yet
    left_out: Counter[str] = Counter()
    posts = _posts(path, options, log, left_out)
    for post in posts:
        if post["PostTypeId"] == _QUESTION:
            questions.add(post["Id"], _title_and_accepted(post))
            awaited.discard(post["Id"])
            continue
        if options.limit:
            preview.add(str(answers), json.dumps(post))
            if "ParentId" in post and questions.get(post["ParentId"]) is None:
                awaited.add(post["ParentId"])
        licences.add(_licence(post) or "")
        answers += 1
        if answers == options.limit:
            break
    for kind, count in left_out.items():
        log.note("Left out", counted(count, kind))
    for post in islice(posts, _LOOK_AHEAD) if awaited else ():
        if post["PostTypeId"] == _QUESTION and post["Id"] in awaited:
            questions.add(post["Id"], _title_and_accepted(post))
            awaited.remove(post["Id"])
    if awaited:
        log.note(
            "Preview", f"{counted(len(awaited), 'question')} not found near the start, so without title and label"
        )
    posts.close()
    if not answers:
        raise DecontextError(f"{path} holds no answers: no row has PostTypeId 2.")
    site = _site(path, options.site)

    def record(post: Post) -> dict[str, Any]:
        title, accepted = json.loads(questions.get(post.get("ParentId", "")) or "[null, null]")
        return {
            "question_id": post.get("ParentId"),
            "question": title,
            "answer_id": post["Id"],
            "answer": post.get("Body"),
            "label": int(accepted == post["Id"]),
            "score": int(post["Score"]) if post.get("Score") else None,
            "url": f"https://{site}/a/{post['Id']}",
            "license": _licence(post),
        }

    def batches() -> Batches:
        if options.limit:
            posts = (json.loads(preview.values(str(number))[0]) for number in range(answers))
        else:
            posts = (post for post in _posts(path, options, log, Counter()) if post["PostTypeId"] == _ANSWER)
        for batch in batched(posts, BATCH_ROWS):
            yield "train", pa.Table.from_pylist([record(post) for post in batch], SCHEMA)

    known = sorted(
        name.lower().replace(" ", "-") for name in licences if re.fullmatch(r"CC BY-SA (2\.5|3\.0|4\.0)", name)
    )
    credit = (
        f"The answers are from {site} and belong to their authors. Each row's url leads to the post and its author."
    )
    columns = Columns(question="question", label="label", question_id="question_id")
    return Source(SCHEMA, columns, answers, batches, is_dump=True, licences=tuple(known), attribution=credit)


def _posts(path: Path, options: ReadOptions, log: ReadLog, left_out: Counter[str]) -> Generator[Post, None, None]:
    """Yield the questions and answers that are on the site, and count the others in `left_out`."""
    for line, row in read_rows(path, options, log):
        if "PostTypeId" not in row or not row.get("Id"):
            log.bad_rows.add(path, line, "the row has no Id or no PostTypeId", repr(row))
        elif not re.fullmatch(r"\s*-?[0-9]{1,18}\s*|", row.get("Score", "")):
            log.bad_rows.add(path, line, "its Score is not a whole number", repr(row))
        elif row["PostTypeId"] not in (_QUESTION, _ANSWER):
            continue
        elif row.get("DeletionDate"):
            left_out["deleted post"] += 1
        elif row["Id"] == _FABRICATED_ANSWER:
            left_out["fabricated answer"] += 1
        else:
            yield row


def _title_and_accepted(question: Post) -> str:
    return json.dumps([question.get("Title"), question.get("AcceptedAnswerId")])


def _licence(post: Post) -> str | None:
    """Return a post's licence. Dumps before 2020 name none, and there the date of its last revision decides."""
    date = post.get("LastEditDate") or post.get("CreationDate")
    if post.get("ContentLicense") or not date:
        return post.get("ContentLicense")
    return f"CC BY-SA {'2.5' if date < '2011-04-08' else '3.0' if date < '2018-05-02' else '4.0'}"


def _site(path: Path, given: str | None) -> str:
    """Return the site's domain. A dump does not state it, so it comes from the name of the file or its folder."""
    folder = path.resolve().parent.name
    for name in [given] if given else [path.name, folder]:
        if domain := _DOMAIN.search(name.lower()):
            return domain.group()
    stem = path.name.split(".")[0].lower()
    short = re.sub("[^a-z0-9.]", "", (given or (folder if stem == "posts" else stem.removesuffix("-posts"))).lower())
    site = _OWN_DOMAINS.get(short, f"{short}.stackexchange.com")
    if not given:
        _log.info("Linking answers to %s, going by the dump's name. Name another site with --site.", site)
    return site
