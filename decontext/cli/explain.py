"""Why a text was rewritten as it was, for the terminal."""

from decontext.engine import ResolvedText
from decontext.markup.view import Span, View
from decontext.resolution import Chain
from decontext.rewriting.edits import apply_edits
from decontext.rewriting.plan import Planner, Rules


def explain(resolved: ResolvedText, rules: Rules) -> str:
    """Return the rewritten text, its chains, its edits, and each linked mention that stayed with the reason."""
    view, planner = resolved.view, Planner(resolved.view, resolved.resolution, rules)
    edits = planner.edits()
    chains = [line for chain in resolved.resolution.chains if len(chain.mentions) > 1 for line in _chain(view, chain)]
    made = [
        f'  {_quoted(view.source[edit.start : edit.end])} -> "{edit.text}"'
        f" (at {edit.start}, {edit.kind}, {edit.confidence:.2f})"
        for edit in edits
    ]
    stayed = [f"  {_located(view, span)}: {reason}" for span, reason in planner.left_alone()]
    lines = [apply_edits(view.source, edits).rstrip("\n").replace("\r\n", "\n"), "", *(chains or ["No chains"])]
    lines += ["Edits", *made] if made else ["No edits"]
    lines += ["Left alone", *stayed] if stayed else []
    return "\n".join(lines)


def _chain(view: View, chain: Chain) -> list[str]:
    lines = [f"{chain.kind.capitalize()} chain"]
    for number, mention in enumerate(chain.mentions, 1):
        link = "" if mention.antecedent is None else f"{mention.confidence:.2f} to {mention.antecedent + 1}"
        lines.append(f"  {number}. {_located(view, (mention.start, mention.end), mention.label, link)}")
    return lines


def _located(view: View, span: Span, *notes: str | None) -> str:
    """Quote a visible span, and say where it stands in the source."""
    start, end = span
    place = "in the title" if view.in_title(start) else f"at {view.to_source(start, end)[0]}"
    return f"{_quoted(view.text[start:end])} ({', '.join(filter(None, (place, *notes)))})"


def _quoted(text: str) -> str:
    return f'"{" ".join(text.split())}"'
