"""Merging, whatever the order."""

from hypothesis import given
from hypothesis import strategies as st

from mcidesk.sharing.states import State, digest, merged, pack, unpack
from tests.benchmarks import chaos

TABLET = st.integers(0, 2)
STEPS = st.lists(st.tuples(TABLET, TABLET | st.sampled_from("ab")), max_size=25)


def standing(state):
    return {path: set(values.values()) for path, values in state.heads.items()}


@given(STEPS)
def test_every_value_stands_until_someone_who_saw_it_replaces_it(steps):
    states, expected = [State() for _ in range(3)], {}
    for value, (tablet, step) in enumerate(steps):
        state = states[tablet]
        if isinstance(step, int):
            states[tablet] = merged(unpack(pack("", states[step]))[1], state)
            continue
        for shown in state.values(step)[:1]:
            state.drop(step, digest(shown))
            expected[step].discard(shown)
        state.write({step: value}, ["", ""])
        expected.setdefault(step, set()).add(value)
    a, b, c = states
    for result in (merged(merged(a, b), c), merged(c, merged(merged(b, a), b))):
        assert standing(result) == expected


def test_tablets_that_are_killed_and_cut_off_end_up_alike(tablets):
    found = chaos.run(tablets, 10)
    assert found["changes"] and (found["lost"], found["doubled"], found["revived"]) == (0, 0, 0)
