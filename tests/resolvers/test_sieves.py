import pytest
from support.trees import discourse, subject

from decontext.corpora.document import Document
from decontext.resolvers.rule_based.sieves.passes import SIEVES, find_links, post_process
from decontext.training.tasks.alignment import SILENT, chain_numbers
from decontext.training.tasks.rule_based import measure_precisions

SUSAN = "Susan/NNP/PERSON Lee/NNP/PERSON"
APPOSITION = "Lee/NNP/nsubj/6/PERSON ,/,/punct/1 our/PRP$/poss/4 pilot/NN/appos/1 ,/,/punct/1 left/VBD/ROOT/0"


def links(*sentences, process=list):
    return [
        (link.sieve, link.mention.text, link.antecedent.text) for link in process(find_links(discourse(*sentences)))
    ]


@pytest.mark.parametrize(
    ("first", "second", "sieve"),
    [
        ("I/PRP", "I/PRP", "speaker_match"),
        ("I/PRP", "we/PRP", None),
        ("the/DT pump/NN", "the/DT pump/NN", "exact_match"),
        ("a/DT pump/NN", "a/DT pump/NN", None),
        ("pumps/NNS", "pumps/NNS", None),
        ("Civil/NNP Aviation/NNP Authority/NNP", "the/DT CAA/NNP", "precise_constructs"),
        ("Israel/NNP", "Israeli/NNP", "precise_constructs"),
        ("a/DT red/JJ pump/NN", "the/DT pump/NN", "strict_head_match_a"),
        ("a/DT red/JJ pump/NN", "the/DT blue/JJ pump/NN", None),
        ("the/DT northern/JJ route/NN", "the/DT route/NN", "strict_head_match_b"),
        ("Lee/NNP/PERSON", SUSAN, "proper_head_match"),
        ("Tom/NNP/PERSON Lee/NNP/PERSON", SUSAN, None),
        ("Dakota/NNP/GPE", "North/NNP/GPE Dakota/NNP/GPE", None),
        (SUSAN, "Susan/NNP/PERSON", "relaxed_head_match"),
        ("Oslo/NNP/ORG Steel/NNP/ORG", "Oslo/NNP/GPE", None),
        (SUSAN, "she/PRP", "pronoun_match"),
        (SUSAN, "he/PRP", None),
        ("the/DT pilot/NN", "it/PRP", None),
        ("the/DT pump/NN", "they/PRP", None),
        ("the/DT customer/NN", "they/PRP", "pronoun_match"),
        ("the/DT reason/NN", "it/PRP", None),
        ("Zorblat/NNP", "he/PRP", None),
        ("the/DT company/NN", "they/PRP", "pronoun_match"),
    ],
)
def test_which_sieve_links_two_subjects(first, second, sieve):
    assert [link[0] for link in links(subject(first), subject(second))] == [sieve] * bool(sieve)


def test_there_are_ten_sieves_in_the_published_order():
    names = "speaker exact relaxed precise strict strict strict proper relaxed pronoun".split()
    assert [sieve.test.__name__.split("_")[0] for sieve in SIEVES] == names


def test_an_i_in_a_quotation_is_the_speaker_and_not_the_author():
    quoted = "\"/``/punct/3 I/PRP/nsubj/3 fly/VBP/ccomp/6 \"/''/punct/3 Lee/NNP/nsubj/6/PERSON said/VBD/ROOT/0"
    (link,) = find_links(discourse(subject("I/PRP"), quoted))
    assert (link.mention.text, link.antecedent.head.sentence) == ("lee", 1)


def test_relaxed_match_drops_the_clause_after_the_head():
    first = "the/DT/det/2 pump/NN/ROOT/0 we/PRP/nsubj/4 sold/VBD/relcl/2"
    assert links(first, subject("the/DT pump/NN")) == [("relaxed_match", "the pump", "the pump we sold")]


def test_strict_head_match_c_allows_a_new_word_that_is_no_modifier():
    second = "the/DT/det/2 pump/NN/ROOT/0 there/RB/advmod/2"
    assert links(subject("a/DT pump/NN"), second) == [("strict_head_match_c", "the pump there", "a pump")]


@pytest.mark.parametrize(
    ("sentence", "attribute"),
    [
        (APPOSITION, "our pilot"),
        ("Lee/NNP/nsubj/2/PERSON is/VBZ/ROOT/0 a/DT/det/4 pilot/NN/attr/2", "a pilot"),
        ("pilot/NN/compound/2 Lee/NNP/ROOT/0/PERSON", "pilot"),
        ("pumps/NNS/ROOT/0 which/WDT/nsubj/3 leak/VBP/relcl/1", "which"),
    ],
)
def test_an_attribute_is_linked_and_then_dropped(sentence, attribute):
    assert [link[:2] for link in links(sentence)] == [("precise_constructs", attribute)]
    assert links(sentence, process=post_process) == []


def test_a_link_to_an_attribute_passes_to_what_it_describes():
    found = links(APPOSITION, subject("the/DT pilot/NN"), process=post_process)
    assert found == [("strict_head_match_a", "the pilot", "lee , our pilot")]


def test_attributes_are_shared_within_an_entity():
    found = links(subject("Tom/NNP/PERSON"), subject(SUSAN), subject("Lee/NNP/PERSON"), subject("he/PRP"))
    assert found[-1] == ("pronoun_match", "he", "tom")


def test_a_pronoun_skips_its_own_subject_unless_it_is_reflexive():
    sentence = "pumps/NNS/nsubj/2 clean/VBP/ROOT/0 {}/PRP/dobj/2"
    assert links(subject("hoses/NNS"), sentence.format("them"))[0][2] == "hoses"
    assert links(subject("hoses/NNS"), sentence.format("themselves"))[0][2] == "pumps"


@pytest.mark.parametrize(
    "rest",
    ["starts/VBZ/ROOT/0 to/TO/aux/4 move/VB/xcomp/2 it/PRP/dobj/4", "makes/VBZ/ROOT/0 it/PRP/nsubj/4 loud/JJ/ccomp/2"],
)
def test_an_object_skips_the_subject_that_its_verb_shares(rest):
    assert links(subject("water/NN"), f"pump/NN/nsubj/2 {rest}")[0][2] == "water"


def test_a_new_phrase_must_stand_out():
    place = "Wait/VB/ROOT/0 in/IN/prep/1 the/DT/det/4 hall/NN/pobj/2"
    assert not links(place, subject("it/PRP"))
    assert not links(subject("the/DT pump/NN"), "Think/VB/ROOT/0 about/IN/prep/1 it/PRP/pobj/2")
    assert not links(subject("the/DT pump/NN"), "Wait/VB/ROOT/0", subject("it/PRP"))


def test_a_pronoun_reaches_back_three_sentences_and_a_dummy_nowhere():
    filler = "Wait/VB/ROOT/0"
    topic = [subject("the/DT pump/NN")] * 2
    assert len(links(*topic, *[filler] * 2, subject("it/PRP"))) == 2
    assert len(links(*topic, *[filler] * 3, subject("it/PRP"))) == 1
    assert not links(subject("the/DT pump/NN"), "It/PRP/nsubj/2 depends/VBZ/ROOT/0")


def test_a_label_goes_to_the_span_with_its_head():
    document = Document("the key to it , I say", (((0, 13), (18, 21)),), unclear=frozenset({(11, 13)}))
    assert chain_numbers(document, [(0, 7), (11, 13), (16, 17), (18, 21)]) == [1, SILENT, 0, 1]


def test_precision_is_measured_and_smoothed():
    parse = discourse(subject("the/DT pump/NN"), subject("the/DT pump/NN")).parse

    class Fixed:
        def parse(self, texts):
            return [parse]

    right, wrong = Document(parse.text, (((0, 8), (14, 22)),)), Document(parse.text, ())
    precisions = measure_precisions([right] * 27 + [wrong] * 3, Fixed(), int)
    assert precisions == {"exact_match": (27 + 5) / 40, "exact_match: common": (27 + 8) / 40}
