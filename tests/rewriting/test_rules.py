"""One example per rule. The expected text is how the output ends."""

from dataclasses import replace

import pytest
from support import toy
from support.marks import unmark

from decontext import Chain, Mention, Resolution
from decontext.engine import ResolvedText
from decontext.markup.parse import parse
from decontext.rewriting.plan import Rules

CHANGED = {
    "a name that only looks male": ("I ate at {1 Burger King}. {1 It} was shut.", "Burger King was shut."),
    "name beats a longer noun": (
        "{1 A small ferry company} runs there. {1 Baltika} is cheap. Try {1 it}.",
        "Try Baltika.",
    ),
    "more words win": ("{1 The pump} leaks. {1 The old water pump} is rusty. Fix {1 it}.", "Fix the old water pump."),
    "tie goes to the earliest": ("{1 The pump} leaks. {1 The unit} is old. Fix {1 it}.", "Fix the pump."),
    "lone demonstrative": ("Buy {1 a gasket}. {1 This} stops the leak.", "The gasket stops the leak."),
    "possessive": ("Unplug {1 the printer} and open {1 its} tray.", "open the printer's tray."),
    "plural possessive": ("Ask {1 the pilots}. {1 Their} advice is sound.", "The pilots' advice is sound."),
    "irregular plural": ("Watch {1 the children}. {1 Their} bags are small.", "The children's bags are small."),
    "object her": ("{1 Maria} runs the desk. I phoned {1 her} twice.", "I phoned Maria twice."),
    "possessive her": ("{1 Maria} runs the desk. I lost {1 her} number.", "I lost Maria's number."),
    "independent possessive": ("{1 Maria} owns two. The red bike is {1 hers}.", "The red bike is Maria's."),
    "own 's dropped": ("{1 The airline's} desk was shut. {1 It} never replied.", "The airline never replied."),
    "'s is": ("Check {1 the oven}. {1 It}'s hot.", "The oven is hot."),
    "'s has": ("Check {1 the oven}. {1 It}’s been off.", "The oven has been off."),
    "'d would": ("Ask {1 Tom}. {1 He}'d know.", "Tom would know."),
    "'d had": ("I met {1 Tom}. {1 He}'d taken the bus.", "Tom had taken the bus."),
    "'re": ("Buy {1 the bolts}. {1 They}'re cheap.", "The bolts are cheap."),
    "'ll": ("Use {1 the glue}. {1 It}'ll hold.", "The glue will hold."),
    "company as they": ("Call {1 the airline}. {1 They} usually carry bikes.", "The airline usually carries bikes."),
    "negated agreement": ("Call {1 the airline}. {1 They} don't mind.", "The airline doesn't mind."),
    "contracted agreement": (
        "Call {1 the airline}. {1 They}'ve changed the rule.",
        "The airline has changed the rule.",
    ),
    "iOS keeps its case": ("I use {1 iOS} daily. {1 It} is stable.", ". iOS is stable."),
    "acronym keeps its case": ("{1 RAM} is cheap. Buy {1 it} today.", "Buy RAM today."),
    "positional capital": ("{1 Butter} burns easily, so watch {1 it}.", "so watch butter."),
    "appositive": ("Ask {1 Tom, our mechanic,} first. {1 He} knows.", "Tom knows."),
    "parenthetical": ("Get {1 the permit (form B)} early. {1 It} is free.", "The permit is free."),
    "non-restrictive clause": ("Take {1 the ferry, which is slow}. {1 It} is cheap.", "The ferry is cheap."),
    "restrictive modifier": ("Take {1 the ferry to Oslo}. {1 It} is cheap.", "The ferry to Oslo is cheap."),
    "core before 's": ("Take {1 the ferry to Oslo}. {1 Its} cabins are big.", "The ferry's cabins are big."),
    "too long": (
        "Use {1 the knife that came in the box with the pots and pans we bought last year}. {1 It} is sharp.",
        "The knife is sharp.",
    ),
    "inner mention": ("{1 Tom} sold {2 {1 his} car}. {2 It} was old.", "Tom sold Tom's car. Tom's car was old."),
    "indefinite": ("You need {1 a visa}. {1 It} is free.", "The visa is free."),
    "a lot of": ("I read {1 a lot of forums}. {1 They} disagree.", "The forums disagree."),
    "numeral": ("Take {1 two eggs}. Beat {1 them} well.", "Beat the two eggs well."),
    "bare stays bare": ("I like {1 stouts}. {1 They} are dark.", "Stouts are dark."),
    "bare after a partitive": ("I bought {1 apples}. Two of {1 them} were bad.", "Two of the apples were bad."),
    "three times at most": (
        "Get {1 the dough}. Roll {1 it}, fold {1 it}, chill {1 it} and bake {1 it}.",
        "Roll the dough, fold the dough, chill the dough and bake it.",
    ),
    "a long phrase is pasted once": (
        "I made {1 a cup of coffee from fresh beans}. Nothing is wrong with {1 it}, but {1 it} could be better.",
        "with the cup of coffee from fresh beans, but the cup could be better.",
    ),
    "short beside its antecedent": (
        "Take {1 the night ferry from Kiel to Oslo} if {1 it} is cheap.",
        "if the night ferry is cheap.",
    ),
    "a long clause goes": (
        "Ask {1 the regional firm that you are selling to}. {1 It} knows.",
        "The regional firm knows.",
    ),
    "the name that the sentence uses": (
        "{1 Antonín Dvořák} was born in 1841. {1 Dvořák} displayed {1 his} gifts early.",
        "Dvořák displayed Dvořák's gifts early.",
    ),
    "a given name": ("Try {1 a technique called SMASH}. {1 It} works.", ". SMASH works."),
    "no new unresolved word": ("I like {1 the chart for that}. {1 It} is clear.", "The chart is clear."),
    "no unresolved owner": ("Look at {1 his car}. {1 It} is red.", "The car is red."),
    "no longer following": ("See {1 the following graph}. {1 It} is clear.", "The graph is clear."),
    "brackets in a label": ("{1 Article 6(1)(f)} allows this. I read {1 it} twice.", "read Article 6(1)(f) twice."),
    "a comma in a name": ("I saw {1 Food, Inc.} twice. {1 It} is long.", ". Food, Inc. is long."),
    "either article": ("Emit {1 a(n) photon}. Send {1 it} over.", "Send the photon over."),
    "a leading dot": ("{1 .NET} is fast. I like {1 it}.", "I like .NET."),
    "a flag": ("Pass {1 --force} to git. {1 It} skips the checks.", ". --force skips the checks."),
    "a dash between names": ("{1 The Vickrey–Clarke auction} is fair. Try {1 it}.", "the Vickrey–Clarke auction."),
    "every article of a list": (
        "Buy {1 a hammer, a saw and some nails}. {1 They} are cheap.",
        "The hammer, the saw and the nails are cheap.",
    ),
    "a state that has ended": ("Boil {1 cold water}. Pour {1 it} over the tea.", "Pour the water over the tea."),
    "a state that holds": ("I like {1 cold water}. {1 It} is refreshing.", "Cold water is refreshing."),
    "particular things": ("There are {1 ants} in my kitchen. {1 They} came on Monday.", "The ants came on Monday."),
    "a thing that is lacking": ("If you don't have {1 a visa}, apply for {1 it}.", "apply for a visa."),
    "a group, beyond its clause": (
        "{1 Many cyclists} ride at night. {1 They} forget {1 their} lights.",
        "These cyclists forget their lights.",
    ),
    "own, in a new sentence": ("{1 Maria} agreed. {1 Her} own car was older.", "Maria's own car was older."),
    "another speaker": ("Q: Where is {1 my order}? A: {1 It} ships today.", "A: The order ships today."),
    "another speaker's inner mention": (
        "Ann: {1 My jar} broke, but {2 {1 its} lid} is fine.\nBob: Keep {2 it}.",
        "Keep the lid.",
    ),
    "the same speaker": ("Note: {1 my laptop} died. I had not charged {1 it}.", "charged my laptop."),
    "inside speech": ('He said, "{1 The pump} leaks. Fix {1 it}."', 'Fix the pump."'),
    "two verbs after a contraction": (
        "Try {1 the vendor}. {1 They}'re cheap and have fast shipping.",
        "The vendor is cheap and has fast shipping.",
    ),
    "a cut plural that opened its sentence": (
        "{1 Researchers at the institute} count cars. We read {1 their} report.",
        "We read the researchers' report.",
    ),
    "a label with a letter": ("{1 Micro B} is common. Most shops sell {1 it}.", "sell Micro B."),
    "twice if long": (
        "Get {1 the big red pot}, fill {1 it} and heat {1 it}.",
        "fill the big red pot and heat it.",
    ),
}

LEFT_ALONE = {
    "he for a woman": "I asked {1 my wife}. {1 He} agreed.",
    "she for a titled man": "I asked {1 Mr. Lee}. {1 She} agreed.",
    "it for a person": "I asked {1 the man}. {1 It} was late.",
    "plural of a letter": "I curl {1 my y's} now. Before, {1 they} looked odd.",
    "a different one": "Restore the wallet on {1 a different machine}. Set a password on {1 it}.",
    "lost conjunct": "Find {1 the owner, or the staff}. Talk to {1 them}.",
    "idiom with have": "I know {1 the legend}. The story has {1 its} roots in Ohio.",
    "it's in a list": "Describe {1 the market}, {1 it}'s growth rate, your rivals and your plan.",
    "repeated clause": "Avoid {1 boats that don't float}. Since {1 they} don't float, walk.",
    "cataphora": "Before {1 it} boils, stir {1 the milk}.",
    "only pronouns": "{1 It} leaks, so fix {1 it}.",
    "first person": "{1 Tom} here. {1 I} like {1 my} job.",
    "reflexive": "{1 The oven} cleans {1 itself}.",
    "verb": "Prices {1 rose} in May. {1 This} hurt us.",
    "noun phrase in pronoun mode": "{1 Brightmoor Bank} is slow. I left {1 the bank}.",
    "inside its antecedent": "I saw {1 a dog chasing {1 its} tail}.",
    "quantified": "{1 Every guest} gets {1 their} key.",
    "empty": "Ask {1 someone}. {1 They} will know.",
    "bound by a bare plural": "{1 Cyclists} forget {1 their} lights.",
    "own": "{1 The hotel} has {1 its} own pool.",
    "it's for its": "Sell {1 the pot} with {1 it}'s lid.",
    "its for it's": "Buy {1 the pot}, {1 its} a bargain.",
    "pair": "Ask {1 the doctor}. {1 He} or she will know.",
    "floating quantifier": "I bought {1 the beers} and tried {1 them} all.",
    "tag question": "{1 The oven} is hot, isn't {1 it}?",
    "a verb that may be another's": "Ask {1 the airline}. {1 They} know that we fly and charge a fee.",
    "a plural predicate": "Ask {1 the firm}. {1 They} are experts.",
    "each other": "Ask {1 the crew}. {1 They} help each other.",
    "a quantifier outside the span": "I have no {1 car}. {1 It} would cost too much.",
    "denied in the past": "I never bought {1 a ticket}. {1 It} was too dear.",
    "a quoted message": '{1 The job} failed. The log says "{1 it} was killed".',
    "a naming frame": "IBM sells {1 a service}. They call {1 it} Quantum.",
    "object of its own verb": "Try {1 the phone}. If {1 the phone} doesn't support {1 it}, nothing will.",
    "the text of a link": "I like {1 taxicab geometry}. [{1 This}](https://example.org) is a good worksheet.",
    "a person of another speaker": "Ann: {1 My wife} snores.\nBob: Does {1 she} smoke?",
    "an open list": "{1 Data mining, fuzzy logic, search etc} are used. {1 It} saves time.",
    "inverted verb": "Ask {1 the airline}. Do {1 they} mind?",
    "number clash": "Check {1 the bolts}. {1 It} is loose.",
    "speaker changes": 'He said "{1 my car} is slow" and sold {1 it}.',
    "into a block quote": "Read about {1 the visa}:\n\n> {1 It} is free.",
    "inline code": "Check {1 the pump} with `test {1 it}` first.",
    "code block": "Check {1 the pump}.\n\n```\nfix {1 it}\n```",
    "formula": "Take {1 the matrix} and $a^2 + {1 it}$ follows.",
    "address": "See {1 the pump} at https://example.org/{1 it} today.",
    "compound": "Get {1 the kit} for do-{1 it}-yourself work.",
}

NOUN_PHRASES = {
    "{1 The Spanish Agency for Food Safety and Nutrition Research and Public Health scientific committee} met. {1 The committee} agreed.": "met. The committee agreed.",  # noqa: E501
    "{1 Brightmoor Bank} is slow. I left {1 the bank}.": "I left Brightmoor Bank.",
    "You need {1 a transit visa}. {1 The visa} is free.": "The transit visa is free.",
    "Get {1 a visa that lasts a year}. {1 The visa} is free.": "The visa is free.",
    "{1 Brightmoor Bank} is slow. I left {1 the old bank}.": "I left the old bank.",
    "I met {1 the Nordvale crew}. {1 The pilots} were kind.": "The pilots were kind.",
    "{1 Heathrow} is {1 the airport}.": "is the airport.",
}

MARKED_UP = {
    "<p>Get {1 <b>a <i>big</i></b> pot}. Fill {1 it}.</p>": "</b> pot. Fill the big pot.</p>",
    "<p>Call {1 AT&amp;T}.\r\n  <em>{1 It}</em> is slow.</p>": "T.\r\n  <em>AT&amp;T</em> is slow.</p>",
    "<p>Run <code>{1 fsck}</code> now. {1 It} is safe.</p>": "now. <code>fsck</code> is safe.</p>",
    "Run {1 `git gc`} now. {1 It} is safe.": "now. `git gc` is safe.",
    "Read {1 [the guide](http://example.org/it)}. {1 It} is short.": "it). The guide is short.",
    "Get {1 a **big** pot}.\n\n- Fill {1 it}.\n": "\n\n- Fill the big pot.\n",
    "<p>Try {1 the shop}. {1 They} sell M&amp;Ms and ship fast.</p>": "The shop sells M&amp;Ms and ships fast.</p>",
    "It costs $5 for {1 the pass}, and {1 it} saves $20.": "and the pass saves $20.",
}


@pytest.mark.parametrize("rule", CHANGED)
def test_changed(rewrite_given, rule):
    marked, ending = CHANGED[rule]
    assert rewrite_given(*unmark(marked)).text[-len(ending) :] == ending


@pytest.mark.parametrize("rule", LEFT_ALONE)
def test_left_alone(rewrite_given, rule):
    text, clusters = unmark(LEFT_ALONE[rule])
    assert rewrite_given(text, clusters).text == text


@pytest.mark.parametrize(("marked", "ending"), NOUN_PHRASES.items())
def test_coreference_mode(rewrite_given, marked, ending):
    assert rewrite_given(*unmark(marked), mode="coreference").text[-len(ending) :] == ending


@pytest.mark.parametrize(("marked", "ending"), MARKED_UP.items())
def test_markup(rewrite_given, marked, ending):
    assert rewrite_given(*unmark(marked)).text[-len(ending) :] == ending


def test_verbatim_pastes_the_antecedent_as_it_stands(rewrite_given):
    result = rewrite_given(*unmark("{1 A printer} jams. Open {1 its} tray, not `{1 it}`."), verbatim=True)
    assert result.text == "A printer jams. Open A printer tray, not `it`."


def test_max_words(rewrite_given):
    marked = unmark("Take {1 the ferry to Oslo}. {1 It} is cheap.")
    assert rewrite_given(*marked, max_words=3).text.endswith("The ferry is cheap.")


def test_one_edit_covers_the_verb_and_names_the_untrimmed_antecedent(rewrite_given):
    text, clusters = unmark("Call {1 an airline (any one)}. {1 They} have desks.")
    (edit,) = rewrite_given(text, clusters).edits
    assert (text[edit.start : edit.end], edit.text) == ("They have", "The airline has")
    assert text[edit.antecedent_start : edit.antecedent_end] == "an airline (any one)"


@pytest.mark.parametrize("tag", ["VBP", "VB", "VBD", "VBZ", "MD"])
@pytest.mark.parametrize(("verb", "agreeing"), [("do", "does"), ("have", "has"), ("can", "can")])
def test_an_auxiliary_agrees_whatever_its_tag(tag, verb, agreeing):
    text, (spans,) = unmark(f"Fix {{1 the pump}}. {{1 They}} {verb} leaks.")
    tokens = [replace(token, tag=tag) if text[token.start : token.end] == verb else token for token in toy.tag(text)]
    resolution = Resolution((Chain(tuple(Mention(*span) for span in spans)),), tuple(tokens))
    assert ResolvedText(parse(text, "text"), resolution).rewrite(Rules()).text.endswith(f"The pump {agreeing} leaks.")


def test_a_label_keeps_its_capital_though_it_is_tagged_as_a_determiner():
    text, (spans,) = unmark("{1 Micro B} is common. Most shops sell {1 it}.")
    first, *others = toy.tag(text)
    resolution = Resolution((Chain(tuple(Mention(*span) for span in spans)),), (replace(first, tag="DT"), *others))
    assert ResolvedText(parse(text, "text"), resolution).rewrite(Rules()).text.endswith("sell Micro B.")
