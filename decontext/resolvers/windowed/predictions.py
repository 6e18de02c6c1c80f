"""What a span model has found in one text, over all its windows. It is plain data, and cheap to send on."""

from dataclasses import dataclass, field

from decontext.resolution import Resolution, Token
from decontext.resolvers.chains import Options, Span, join_links
from decontext.words import Words


@dataclass
class Links:
    options: dict[Span, Options] = field(default_factory=dict)
    labels: dict[Span, str] = field(default_factory=dict)


@dataclass
class Findings:
    tags: list[str]
    entities: Links = field(default_factory=Links)
    events: Links = field(default_factory=Links)

    def resolution(self, words: Words) -> Resolution:
        chains = join_links(self.entities.options, self.entities.labels)
        chains += join_links(self.events.options, self.events.labels, "event")
        return Resolution(chains, tuple(map(Token, words.starts, words.ends, self.tags, words.sentence_starts)))
