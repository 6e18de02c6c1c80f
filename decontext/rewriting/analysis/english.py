"""Closed word classes and inflection."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These never open a clause, unlike "after", "since" or "as".
PREPOSITIONS = _words(
    """about above across against along among amongst around at behind below beneath beside between beyond by despite
    during except for from in inside into near of off on onto outside over per regarding through throughout to toward
    towards under unlike upon versus via with within without"""
)
SUBORDINATORS = _words(
    "after although as because before if once since so than though till unless until when whenever where whereas while"
)
COORDINATORS = _words("and or but nor & and/or")
RELATIVES = _words("that which who whom whose where when why")
DASHES = _words("- -- --- – —")
AUXILIARIES = _words(
    "am is are was were do does did have has had can ca could will wo would shall should may might must ai"
)

QUANTIFIERS = _words("every each no any most many few either neither none all much more fewer less whatever whichever")
EMPTY_HEADS = _words(
    """someone somebody something anyone anybody anything everyone everybody everything nobody noone nothing none
    others some one ones those these this that both another who whoever what whatever which whichever else"""
)
STAND_INS = _words("one ones")  # empty alone, but not in "the red one"
WH_WORDS = _words("what whatever which whichever who whoever whom whose how where when why whether")
# A core with one of these heads says nothing without the "of" phrase after it.
LIGHT_HEADS = _words(
    """kind kinds sort sorts type types form forms one ones part parts piece pieces rest amount number majority half
    lot lots bit set pair couple variety range percent % portion series use lack sense way ways thing things"""
)
PLURAL_ENDINGS = tuple("s men ren a i ae x eet eeth eese mice lice".split())
UNMARKED_PLURALS = _words("people police cattle folks children men women")
EITHER_NUMBER = _words("data media news series species means statistics mathematics physics economics")
NUMBER_WORDS = _words("one two three four five six seven eight nine ten eleven twelve twenty dozen hundred thousand")
PARTITIVES = NUMBER_WORDS | _words(
    """each all both some any none most many few several either neither half much more rest majority lot lots couple
    number part none every which plenty"""
)

# Nouns and titles whose gender is plain. First names are not.
MASCULINE = _words(
    """man boy gentleman father dad son brother husband boyfriend uncle nephew grandfather grandpa grandson king
    prince mr mr. sir"""
)
FEMININE = _words(
    """woman girl lady mother mom mum daughter sister wife girlfriend aunt niece grandmother grandma granddaughter
    queen princess actress waitress mrs mrs. ms. miss madam"""
)

# Adjectives that keep their capital, where the tag alone would not tell.
PROPER_ADJECTIVES = _words(
    """african american arab arabic asian australian austrian baltic bavarian bayesian belgian boolean brazilian
    british buddhist californian canadian cartesian catholic chinese christian colombian cuban czech danish dutch
    egyptian english ethiopian euclidean european finnish flemish french gaussian german greek hamiltonian hawaiian
    hermitian hindu hungarian icelandic indian indonesian iranian irish islamic israeli italian jamaican japanese
    jewish kenyan keynesian korean latin marxist mediterranean mexican muslim newtonian nordic norwegian persian polish
    portuguese roman romanian russian scandinavian scottish soviet spanish swedish swiss thai trappist turkish
    ukrainian victorian vietnamese welsh"""
)

# Products that are named by a common word, which a tagger takes for that word at the start of a sentence.
PRODUCTS = _words(
    """access android chrome discord docker edge excel flask git go java notion office outlook python react ruby rust
    safari signal slack spark steam swift teams unity windows word zoom"""
)
ALWAYS_CAPITALISED = PROPER_ADJECTIVES | PRODUCTS - _words("access edge go office signal steam teams word zoom")

# States that working on a thing may end. Participles, such as "frozen", are known by their tag.
STATES = _words(
    """cold cool frozen warm hot lukewarm raw fresh dry wet damp empty full blank clean dirty dull blunt loose flat
    stale whole solid hard soft open shut rusty faulty broken dead"""
)
# The object of these is a kind of thing, not some of it: "I liked stouts", "avoid sugar".
ATTITUDE_VERBS = re.compile(
    r"(?:lik|lov|hat|prefer|enjoy|recommend|suggest|avoid|consider|us|tr[yi]|want|need|stud[yi]|learn|mention|discuss"
    r"|choos|chos|invent|discover|introduc|call|sa[yi]|mean|think|note|remember)(?:e|d|t|ed|red|en)?|was|were|been|be"
)
# These leave their object as it is.
FETCHING_VERBS = re.compile(
    r"(?:tak|get|buy|us|need|find|choos|pick|grab|hav|want|lik|prefer|tr[yi]|recommend|see|keep)(?:e|es|s|ed|ing)?"
    r"|took|got|bought|found|has|had|saw|is|are|was|were|be|'s"
)
MASS_ENDINGS = tuple("ing tion sion ism ity ness ance ence ment ics ogy acy ety ship".split())

# After 's these participles are perfects: they have no passive, or hardly ever one.
PERFECTS = _words(
    """been got gotten had become come happened arrived existed occurred remained seemed appeared fallen risen grown
    died lasted stayed begun started worked evolved sat stood lived managed tended"""
)
# These keep an object in the passive: "it's called a stout".
PASSIVES_WITH_OBJECT = _words("called considered named termed deemed labelled labeled given dubbed rated assigned")

TWO_OBJECT_VERBS = re.compile(
    r"(?:giv|tell|ask|show|send|offer|let|mak|help|call|pay|lend|teach|hand|ow|wish|bring|buy|cost|sav|charg|grant|promis)"
    r"(?:e|es|s|ed|ing|ting)?|gave|given|told|shown|sent|made|paid|lent|taught|brought|bought"
)
NAMING_VERBS = re.compile(r"(?:call|nam|nicknam|term|dubb?|label|labell|know|spell)(?:e|es|s|ed|ing)?")
TIME_NOUNS = tuple("day night morning week month year season".split())
TIME_ADVERBIALS = _words("today tomorrow yesterday tonight")

_SINGULAR_VERBS = {"are": "is", "were": "was", "have": "has", "'re": "is", "'ve": "has"}


def looks_plural(noun: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2,}[^suioa\W]s", noun)) and not noun.endswith(
        ("ics", "news", "series", "species", "lens")
    )


def third_person_singular(verb: str) -> str:
    """The form of a plural verb that agrees with a singular subject."""
    if verb in _SINGULAR_VERBS:
        return _SINGULAR_VERBS[verb]
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(s|x|z|ch|sh|[^aeiou]o)$", verb) else "s")
