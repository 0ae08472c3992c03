from hypothesis import strategies as st

from retrieval.similarity.measures import (
    BUILT_IN,
    Aggregation,
    Measure,
    Normalisation,
    PerDescriptor,
)


def six(values):
    return st.builds(PerDescriptor._make, st.tuples(*[values] * 6))


weights = six(st.just(0) | st.floats(0.1, 10) | st.floats(1e-12, 1e6)).filter(any)
measures = st.sampled_from(list(BUILT_IN.values())) | st.builds(
    Measure,
    weights,
    st.sampled_from(Aggregation),
    st.sampled_from(Normalisation),
    six(st.floats(1.01, 100)),
)
