"""Writing the page. Users' text reaches it only as JSON, which the script shows as text."""

import base64
import hashlib
import json
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from string import Template

from decontext.dataset.folder import finished_manifest
from decontext.errors import DecontextError
from decontext.report.sample import take_sample
from decontext.support.files import write_text

_MARK = b'<meta name="generator" content="decontext">'


def write_report(folder: Path) -> Path:
    """Write the page of a finished run into its folder, and return its path."""
    manifest = finished_manifest(folder)
    path = folder / "report.html"
    if manifest.export:
        raise DecontextError(f"{folder} is an export. Name the folder that `decontext run` wrote.")
    if path.exists() and _MARK not in path.read_bytes()[:500]:
        raise DecontextError(f"{path} was not written by decontext. Move it first.")
    data = {
        "input": manifest.input.name,
        "model": manifest.model.name,
        **{
            key: getattr(manifest.settings, key)
            for key in ("resolver", "mode", "verbatim", "min_confidence", "chunk_words")
        },
        "totals": asdict(manifest.statistics),
        "sample": take_sample(folder, manifest),
    }
    page, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    filled = Template(page).substitute(
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
    write_text(path, filled)
    return path


def _hash(content: str) -> str:
    """Return the hash by which the page's security policy allows this content, and nothing else, to run."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
