"""The names of the rules that a proof can cite."""

from hmmteach.symbolic.proofs.propositions import PROPOSITIONS

ALGEBRA = "algebra"
DEFINITION = "definition"
CONDITIONAL_PROBABILITY = "conditional probability"
CHAIN_RULE = "the chain rule"
TOTAL_PROBABILITY = "total probability"
BAYES = "Bayes' rule"

PROPERTY_I = "property I"
PROPERTY_II = "property II"
PROPERTY_III = "property III"
BOTH_PROPERTIES = "properties I and III"
MARKOV = "the Markov property"
OUTPUT_INDEPENDENCE = "output independence"
CONDITIONAL_INDEPENDENCE = "conditional independence"

LINES_ABOVE = "the lines above"
D_SEPARATION = "d-separation"
PROPOSITION_NAMES = tuple(f"Proposition {number}" for number in PROPOSITIONS)

# These three are not rules, but each may mean one of several.
CONDITIONING = "conditioning"
FACTORISING = "factorising"
CUTTING = "cutting at a known state"

# The books use one another's names, so a name means the first of these that is allowed and fits.
_MEANINGS = {
    DEFINITION: (DEFINITION, CONDITIONAL_PROBABILITY),
    CONDITIONAL_PROBABILITY: (CONDITIONAL_PROBABILITY, BAYES),
    CHAIN_RULE: (CHAIN_RULE, BAYES),
    BAYES: (BAYES, CONDITIONAL_PROBABILITY, CHAIN_RULE),
    PROPERTY_I: (PROPERTY_I, MARKOV),
    PROPERTY_II: (DEFINITION,),
    PROPERTY_III: (PROPERTY_III, OUTPUT_INDEPENDENCE),
    MARKOV: (PROPERTY_I, MARKOV, OUTPUT_INDEPENDENCE, CONDITIONAL_INDEPENDENCE),
    CONDITIONAL_INDEPENDENCE: (
        PROPERTY_III,
        PROPERTY_I,
        OUTPUT_INDEPENDENCE,
        MARKOV,
        CONDITIONAL_INDEPENDENCE,
        BOTH_PROPERTIES,
    ),
    CONDITIONING: (TOTAL_PROBABILITY, CONDITIONAL_PROBABILITY),
    FACTORISING: (ALGEBRA, CHAIN_RULE, BOTH_PROPERTIES),
    CUTTING: (
        "Proposition 4",
        "Proposition 6",
        OUTPUT_INDEPENDENCE,
        MARKOV,
        CONDITIONAL_INDEPENDENCE,
    ),
}


def meanings_of(name: str) -> tuple[str, ...]:
    """The rules that a name may stand for, the likeliest first."""
    return _MEANINGS.get(name, (name,))
