"""rule-based has no weights. Training it measures how often each sieve is right."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from decontext.corpora.document import Document
from decontext.resolvers.rule_based.resolver import UNMEASURED, RuleResolver
from decontext.resolvers.rule_based.sieves.passes import find_links, post_process
from decontext.support.progress import progress_bar
from decontext.syntax.discourse import analyse
from decontext.syntax.parser import Parser
from decontext.training.card import PARSER_DIFFERENCES
from decontext.training.recipe import Recipe
from decontext.training.tasks.alignment import SILENT, chain_numbers

_PRIOR_LINKS = 10  # a case that is seldom seen leans on its sieve's precision


@dataclass(frozen=True, kw_only=True)
class RuleRecipe(Recipe):
    """Measures the sieves' precision."""

    resolver: str = "rule-based"

    def set_up(self, corpora: Sequence[Sequence[Document]]) -> tuple[RuleResolver, None]:
        parser, documents = Parser(), [document for corpus in corpora for document in corpus]
        with progress_bar("Measuring", len(documents), "documents") as bar:
            return RuleResolver(measure_precisions(documents, parser, bar.update), parser), None

    def differences(self) -> str:
        return (
            f"This is a reimplementation of Lee et al. (2013).\n\n{PARSER_DIFFERENCES}"
            "- An indefinite or bare noun phrase is never an anaphor, not even by exact match.\n"
            "- The pronoun sieve knows singular they and binding, "
            "and wants an antecedent that is new to be prominent.\n"
            "- A link's confidence is its sieve's precision on the data above, "
            "for that kind of mention and antecedent.\n"
        )


def measure_precisions(
    documents: Iterable[Document], parser: Parser, advance: Callable[[int], object]
) -> dict[str, float]:
    made: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for document in documents:
        discourse = analyse(parser.parse([document.text])[0])
        advance(1)
        chains = chain_numbers(document, [phrase.span for phrase in discourse.phrases])
        for link in post_process(find_links(discourse)):
            own, other = chains[link.mention.index], chains[link.antecedent.index]
            if document.chains is not None and SILENT not in (own, other):
                for key in ((link.sieve, ""), (link.sieve, link.case)):
                    made[key] += 1
                    right[key] += own == other != 0
    precisions: dict[str, float] = {}
    for sieve, case in sorted(made):
        prior = _PRIOR_LINKS * (precisions[sieve] if case else UNMEASURED)
        precision = (right[sieve, case] + prior) / (made[sieve, case] + _PRIOR_LINKS)
        precisions[f"{sieve}: {case}" if case else sieve] = round(precision, 3)
    return precisions
