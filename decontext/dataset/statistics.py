"""What a run counts. Each shard has its own counts, and the run's are their sum."""

from dataclasses import dataclass, field, fields

EXAMPLES = 4


@dataclass
class Statistics:
    """The counts of a shard or a run, and a few of its edits."""

    rows: int = 0
    rows_changed: int = 0
    rows_failed: int = 0
    words: int = 0
    mentions_resolved: int = 0
    pronouns_resolved: int = 0
    edits: int = 0
    chunks: int = 0
    chunks_that_carry: int = 0
    rows_by_split: dict[str, int] = field(default_factory=dict)
    edits_by_kind: dict[str, int] = field(default_factory=dict)
    examples: list[list[str]] = field(default_factory=list)  # text before, old, new, text after

    def add(self, other: "Statistics") -> None:
        for name in (item.name for item in fields(self)):
            mine, theirs = getattr(self, name), getattr(other, name)
            if isinstance(mine, dict):
                mine.update({key: mine.get(key, 0) + count for key, count in theirs.items()})
            else:
                setattr(self, name, mine + theirs)
        del self.examples[EXAMPLES:]

    @property
    def failures_are_common(self) -> bool:
        """Whether over one row in twenty failed. In a small run, one or two odd rows are not yet a pattern."""
        return self.rows_failed > max(self.rows / 20, min(2, self.rows / 2))
