"""Why a text was rewritten as it was, for the terminal."""

from dataclasses import replace

from decontext.engine import ResolvedText
from decontext.resolution import Mention
from decontext.rewriting.kinds import same_for_all
from decontext.rewriting.plan import Rules


def explain(reading: ResolvedText, rules: Rules) -> str:
    source, result = reading.view.source, reading.rewrite(rules)

    def quoted(start: int, end: int) -> str:
        return f'"{" ".join(source[start:end].split())}"'

    def described(mention: Mention) -> str:
        link = "" if mention.antecedent is None else f"{mention.confidence:.2f} to {mention.antecedent + 1}"
        notes = ", ".join(filter(None, (f"at {mention.start}", mention.label, link)))
        return f"{quoted(mention.start, mention.end)} ({notes})"

    lines = [result.text.rstrip("\n").replace("\r\n", "\n"), ""]
    chains = [chain for chain in result.chains if len(chain.mentions) > 1]
    for chain in chains:
        lines.append(f"{chain.kind.capitalize()} chain")
        lines += [f"  {number}. {described(mention)}" for number, mention in enumerate(chain.mentions, 1)]
    if not chains:
        lines.append("No chains")
    made = {edit.start for edit in result.edits}
    doubtful = [
        edit
        for edit in reading.rewrite(replace(rules, min_confidence=same_for_all(0))).edits
        if edit.start not in made
    ]
    for heading, edits in (("Edits", result.edits), ("Too doubtful to make", doubtful)):
        lines += [heading] * bool(edits)
        lines += [
            f'  {quoted(edit.start, edit.end)} -> "{edit.text}" (at {edit.start}, {edit.kind}, {edit.confidence:.2f})'
            for edit in edits
        ]
    return "\n".join(lines + ["No edits"] * (not result.edits))
