"""Pronoun classes that the rewriter, the scorer and training agree on."""

HE_AND_SHE = frozenset("he him his she her hers".split())
THIRD_PERSON = HE_AND_SHE | frozenset("it its they them their theirs".split())
FIRST_AND_SECOND_PERSON = frozenset(
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves".split()
)
REFLEXIVES = frozenset("himself herself itself themselves themself oneself".split())
DEMONSTRATIVES = frozenset("this that these those".split())
REPLACEABLE = THIRD_PERSON | DEMONSTRATIVES  # the pronouns that an edit may replace
PRONOUNS = THIRD_PERSON | FIRST_AND_SECOND_PERSON | REFLEXIVES | DEMONSTRATIVES
