"""The patterns and word lists with which `wording` recognises rules in a reason.

The patterns see a reason in small letters. In it a state such as X[n] has become _x, a symbol has
become _y, and each rule that an earlier pattern found has become a mark such as <C>.
"""

import string

from hmmteach.symbolic.proofs.names import (
    ALGEBRA,
    BAYES,
    CHAIN_RULE,
    CONDITIONAL_INDEPENDENCE,
    CONDITIONAL_PROBABILITY,
    CONDITIONING,
    CUTTING,
    D_SEPARATION,
    DEFINITION,
    FACTORISING,
    LINES_ABOVE,
    MARKOV,
    PROPERTY_I,
    PROPERTY_II,
    PROPERTY_III,
    PROPOSITION_NAMES,
    TOTAL_PROBABILITY,
)

ANY_MARK = r"<([A-Z])>"
STATE_WORD = r"(?:hidden |latent )?states?"
SYMBOL_WORD = r"(?:observation|output|emission|symbol|evidence)s?"
PRESENT_STATE = rf"(?:the |its |their )?(?:(?:current|present|own) )?(?:{STATE_WORD}|present)"
_ONLY_ON = r"(?:only depends? on|depends? only on)"
_NUMBERS = ("one|first", "two|second", "three|third", "four|fourth", "five|fifth", "six|sixth")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi")


def _proposition_pattern(k: int) -> str:
    """The ways to cite Proposition k, such as "prop. 4". A range such as "4-6" does not count."""
    word, ordinal = _NUMBERS[k - 1].split("|")
    return (
        rf"\bprop(ositions?|n|s)?\.? ?[(#]?({k}|{word})\b(?! ?([-–./]|to) ?\d)"
        rf"|proposition {_ROMAN[k - 1]}\b|\b{ordinal} proposition"
    )


# Whole sentences that state a rule rightly, as the books and the lessons do.
RULE_SENTENCES = {
    PROPERTY_III: rf"\b((each |every )?{SYMBOL_WORD}|each) {_ONLY_ON} {PRESENT_STATE}"
    rf"|\bgiven {PRESENT_STATE},? (the )?{SYMBOL_WORD} are (conditionally )?independent"
    rf"|\b{SYMBOL_WORD} are (conditionally )?independent,? given {PRESENT_STATE}",
    PROPERTY_I: rf"\b({STATE_WORD}|chain) (is|are|forms?) (a )?(first.order )?markov(ian)?( chain)?"
    rf"|\bnext state {_ONLY_ON} {PRESENT_STATE}"
    rf"|\bgiven {PRESENT_STATE},? (the )?past and (the )?future are independent"
    rf"|\b(past|future) (and (the )?(past|future) are independent"
    rf"|is independent of the (past|future)),? given ({PRESENT_STATE}|_x)"
    rf"|\b(future|everything after \w+) {_ONLY_ON} {PRESENT_STATE}"
    r"|\bpast does(n't| not) matter",
    "Proposition 1": r"\bearlier states add nothing",
    "Proposition 3": r"\blater states add nothing",
    "Proposition 5": r"\b(one symbol can be peeled|peel(ing)?) off( (one|the first) symbol)?",
    MARKOV: rf"\b{PRESENT_STATE} sums up the past",
    CUTTING: r"\bknown (state|step) cuts (it|the sequence) in two( as well)?",
}
# Each pattern takes its words out of the reason, so the order matters.
RULE_PATTERNS = {
    D_SEPARATION: r"\bd.?separat\w*|\bblocked (route|path)s?|\bthe graph(ical model)?\b",
    **{name: _proposition_pattern(k) for k, name in enumerate(PROPOSITION_NAMES, start=1)},
    PROPERTY_III: r"propert(y|ies) \(?(3|three)\b|\biii\b|\bthird property"
    rf"|\bsensor (markov|model)|\b{SYMBOL_WORD}[ -](indep(endence)?|model)\b"
    rf"|(cond\S* |statistical )?independence of (the )?{SYMBOL_WORD}",
    PROPERTY_II: r"propert(y|ies) \(?(2|two)\b|\bii\b|\bsecond property",
    PROPERTY_I: r"\bprop(erty|erties|\.)? ?\(?i\b|propert(y|ies) \(?(1|one)\b|(?<!\w)\(i\)"
    r"|\bfirst property|^(by |from |using )?i$|\bi(?=,? (and|or|&) (property )?\(?<)"
    r"|(?<=> and )i$|memoryless(ness)?|\btransition model|\blimited horizon"
    rf"|(?<!hidden )markov (chain(?! rule)|(property|assumption) (of|for) (the )?{STATE_WORD})",
    CONDITIONAL_INDEPENDENCE: r"\bcond(itional(ly)?|\.)?[ -]?indep\w*|\bindep(endence)?\b"
    r"|\bmarkov (assumptions|properties)|\b(both|two) assumptions"
    r"|\b(assumptions?|properties|def\w*\.?|structure) of (the |an? )?(model|hmm)"
    r"|\b(model|hmm)('s)? (assumptions?|propert(y|ies)|structure)",
    MARKOV: r"(?<!hidden )\bmarkov(ian(ity)?|ity)?\b(?! blanket|'?s? inequality)",
    BAYES: r"(?<!naive )\bbaye'?s(ian)?\b",
    CONDITIONAL_PROBABILITY: r"\bcond(itional|\.)? ?prob\w*|\bdef\w*\.? (of )?(a )?condition\w*",
    CHAIN_RULE: r"\bchain.?(rule|law|formula)|\brule of (the )?chain|^(by )?chain$|"
    r"\b(product|multiplication) (rule|law|theorem|formula)",
    TOTAL_PROBABILITY: r"\b(tot(al|\.)?|full) prob\w*|\bmarginal\w*\b(?! <)|\bsum (rule|(?=and <))"
    r"|\blo?tp\b|normali[sz]ation"
    r"|(?<!the )\bsum(s|med|ming|mation)?(?= (\S+ )?over\b| (\w+ ){0,3}out\b(?! of))"
    r"|\b(add|sum)(s|ing)? (up )?to (1|one)\b|\b(bring|brought)\w* in\b"
    r"|\bsum of (all )?(the )?prob\w* (is|equals|=) (1|one)\b",
    CONDITIONING: r"\bcondition(ing)? on\b|\bconditioning\b|^(by )?condition$",
    LINES_ABOVE: r"\b(lines?|steps?|as|shown|from|see) above"
    r"|\b(earlier|previous|first) (line|step)s?"
    r"|\bsame (argument|steps)|\blemma\b|\blines? \d+|^above$",
    ALGEBRA: r"\b(algebra|arithmetic|cancel|re-?(arrang|order|group|writ)|simplif|commut)\w*"
    r"|\b(distributiv|split|swap|exchang|interchang|divid|multiply)\w*"
    r"|\b(factor|tak|pull|mov)\w*(?= [^<]*\b(out|outside|inside)\b)",
    FACTORISING: r"\bfactori[sz]\w*"
    r"|^(by )?(the )?(def\w*\.? of )?(the )?joint (distribution|probability)$",
    DEFINITION: r"\bdef(n|s|in\w*)?\b|\bnotation\b|\bsubstitut\w*|\brow of b\b",
}
# The mark that replaces each rule's words: <A>, <B> and so on.
RULE_MARKS = {
    name: f"<{letter}>"
    for name, letter in zip([*RULE_PATTERNS, CUTTING], string.ascii_uppercase, strict=False)
}

# The "props 1 and" in "props 1 and 2". The second group is the word to repeat before the 2.
LIST_OF_NUMBERS = r"(\b(propert(?:y|ies)|prop(?:ositions?|s)?)\.? ?\d ?(?:and|or|&|,)) ?(?=\d)"
_FILLER = r"(?:the|a|an|by|use|using|of|from|need|needs|law|property|properties|rule|theorem)"
# A rule that is named only to be ruled out: "not Bayes", or "Markov does not apply".
DENIED_RULE = (
    r"(?:\b(?:no|not|non|never|neither|nor|without|except|anything but|instead of|rather than"
    rf"|unlike)|n't)[ -](?:{_FILLER} )*{ANY_MARK}"
    rf"|{ANY_MARK} (?:{_FILLER} )?(?:fails|is (?:not|violated|wrong|false)"
    r"|does ?n.t (?:hold|apply))"
)
# Two rules with "or" between them.
EITHER_RULE = rf"{ANY_MARK}\W*(?:{_FILLER} )?or (?:{_FILLER} )*{ANY_MARK}"

# Words that link names, or say where a rule is used. No claim can be made of these alone.
PLAIN_WORDS = """
    a according again all alpha also an and applied apply applying as assumption assumptions at
    backward backwards because beta both but by condition constant current denominator distribution
    each eq equation extra factor factors first follows for formula forward fraction from gamma get
    given have here hmm homogeneous hypothesis in inside instead into it its joint just last later
    law laws left missing model next now numerator of off on once one out outside over plus possible
    previous prob probabilities probability process product prop properties property reverse right
    rule rules second sequence sequences side since step sum sums term terms the then theorem third
    this thm time times to together true twice two up use used uses using value values via we with
    xi
""".split()  # noqa: SIM905 (a list would take a line for each word)
# A word that is nearly one of these is taken for a slip in typing it.
KEYWORDS = """
    algebra assumption assumptions bayes chain condition conditional conditioning definition
    definitions independence independent marginalisation markov observation observations output
    outputs probabilities probability product properties property proposition propositions
    separation theorem total
""".split()  # noqa: SIM905
# What may follow a variable's letter: _{n+1}, [0..n], _n, 3 or ₙ.
SUBSCRIPT = r"_?\{[^{}]*\}|_?\[[^][]*\]|_\w+(?:[+-]\d)?|\d+|[₀-₉ₙₘᵢⱼₖₜ₊₋]+"
