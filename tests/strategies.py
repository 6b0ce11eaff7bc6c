"""Random small models, asymmetric and with zeros, and sequences to go with them."""

from hypothesis import strategies as st

import hmmteach as ht


@st.composite
def models(draw, zeros=True, end=None):
    J, K = draw(st.integers(1, 3)), draw(st.integers(1, 4))
    ends = draw(st.booleans()) if end is None else end

    def row(size):
        weights = st.lists(st.integers(0 if zeros else 1, 6), min_size=size, max_size=size)
        return draw(weights.filter(any))

    leaving = [row(J + ends) for _ in range(J)]
    return ht.HMM(
        initial=row(J),
        transition=[weights[:J] for weights in leaving],
        emission=[row(K) for _ in range(J)],
        end=[weights[J] for weights in leaving] if ends else None,
        row_sums="normalise",
    )


def sequences(model, longest=5):
    return st.lists(st.sampled_from(model.symbols), min_size=1, max_size=longest)


def problems(longest=5, **options):
    """Pairs of a model and observations, which may be impossible under it."""
    return models(**options).flatmap(lambda m: st.tuples(st.just(m), sequences(m, longest)))


def possible_problems(**options):
    return problems(**options).filter(lambda pair: ht.likelihood(*pair) > 0)
