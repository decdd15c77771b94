"""InkML and our JSON keep every number, and read what other programs write."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mcidesk.errors import Refusal
from mcidesk.ink.ink_json import from_json, to_json
from mcidesk.ink.inkml import from_inkml, to_inkml
from mcidesk.ink.strokes import Ink, Stroke
from tests.support.paper import house


@st.composite
def strokes(draw):
    count = draw(st.integers(1, 5))

    def values(low, high, *shape):
        return arrays(float, (count, *shape), elements=st.floats(low, high))

    channels = (values(0, 1e7), values(0, 1e13), values(0, 1), values(-90, 90, 2))
    return Stroke(draw(values(-50, 500, 2)), *(draw(st.none() | each) for each in channels))


inks = st.builds(
    Ink,
    st.lists(strokes(), max_size=3).map(tuple),
    st.tuples(st.floats(1, 500), st.floats(1, 500)),
    st.sampled_from(["pen", "mouse", "paper"]),
    st.sampled_from(["", 'Pen <A&B> "ปากกา"']),
    st.booleans(),
)


@pytest.mark.parametrize(("write", "read"), [(to_json, from_json), (to_inkml, from_inkml)])
@given(ink=inks)
def test_nothing_is_lost_on_the_way_out_and_in(write, read, ink):
    again = read(write(ink))
    assert vars(replace(again, strokes=())) == vars(replace(ink, strokes=()))
    np.testing.assert_equal([vars(s) for s in again.strokes], [vars(s) for s in ink.strokes])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format 2"),
        ({"page_mm": [0, 10]}, "page_mm"),
        ({"strokes": [{"xy_mm": []}]}, "strokes.0.xy_mm"),
        ({"strokes": [{"xy_mm": [[1, float("nan")]]}]}, "strokes.0.xy_mm.0.1"),
        ({"strokes": [{"xy_mm": [[1, 2]], "t_ms": [1, 2]}]}, "2 values for 1 points"),
        ({"strokes": [{"xy_mm": [[1, 2]], "pressure": [512]}]}, "pressure"),
    ],
)
def test_bad_json_is_refused_with_its_place(change, cause):
    with pytest.raises(Refusal, match=cause):
        from_json(json.dumps(json.loads(to_json(house())) | change).encode())


def inkml(body):
    return from_inkml(f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode())


def from_first(ink):
    return ink.points_mm - ink.points_mm[0]


IN_MM = '<traceFormat><channel name="X" units="mm"/><channel name="Y" units="mm"/></traceFormat>'


def test_ink_without_units_is_given_a_page_and_keeps_its_shape():
    ink = inkml("<traceGroup><trace>0 0, 4000 0, 4000 2000</trace></traceGroup>")
    assert max(ink.page_mm) == pytest.approx(200)
    assert from_first(ink)[2, 0] == pytest.approx(2 * from_first(ink)[2, 1])
    assert not ink.calibrated


def test_differences_repeats_and_packed_numbers():
    ink = inkml(IN_MM + "<trace>10 20,'3'-1,2-2,\"1\"0,0 1,* *,!#A!20</trace>")
    expected = [(0, 0), (3, -1), (5, -3), (8, -5), (11, -6), (14, -6), (0, 0)]
    assert from_first(ink) == pytest.approx(np.array(expected))


def test_a_devices_own_units_ranges_and_hovering():
    ink = inkml("""
        <definitions><context xml:id="c"><inkSource xml:id="s"><traceFormat>
          <channel name="X" type="integer" units="cm"/>
          <channel name="Y" type="integer" units="cm" orientation="-ve"/>
          <channel name="F" type="integer" max="1024"/><channel name="T" units="s"/>
          <intermittentChannels><channel name="B1" type="boolean"/></intermittentChannels>
        </traceFormat><channelProperties>
          <channelProperty channel="X" name="resolution" value="1000" units="1/cm"/>
          <channelProperty channel="Y" name="resolution" value="1000" units="1/cm"/>
        </channelProperties></inkSource></context></definitions>
        <trace contextRef="#c">0 0 256 0 T, 3000 1000 512 0.25</trace>
        <trace contextRef="#c" type="penUp">0 0 0 1</trace>""")
    (stroke,) = ink.strokes
    assert from_first(ink)[1] == pytest.approx([30, -10])
    assert stroke.pressure.tolist() == [0.25, 0.5]
    assert stroke.t_ms.tolist() == [0, 250]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<trace>1 2, 3 x</trace>", "'x' in place of a number"),
        ("<trace>1 2, 3</trace>", "lacks X or Y"),
        ("<trace>1 2, 3 1e999</trace>", "in place of a number"),
        ('<trace contextRef="#gone">1 2</trace>', "does not define"),
        ("<trace>1 2", "cut short"),
        ("<traceGroup>" * 2000 + "</traceGroup>" * 2000, "nested"),
    ],
    ids=range(6),
)
def test_bad_inkml_is_refused_with_its_cause(body, cause):
    with pytest.raises(Refusal, match=cause):
        inkml(body)


def test_entities_are_not_expanded():
    with pytest.raises(Refusal, match="entities"):
        from_inkml(b'<!DOCTYPE ink [<!ENTITY a "1 2">]><ink><trace>&a;</trace></ink>')


@pytest.mark.parametrize(("write", "read"), [(to_json, from_json), (to_inkml, from_inkml)])
def test_more_ink_than_any_drawing_has_is_refused(write, read):
    with pytest.raises(Refusal, match="150,000 points"):
        read(write(Ink((Stroke(np.zeros((150_100, 2))),), (100, 100))))


@pytest.mark.parametrize(
    ("channel", "first", "second"),
    [
        ('respectTo="#began"', (100, 100, 300), (1100, 1100, 1300)),
        ("", (100, 0, 200), (1100, 0, 200)),
        ("", (0, 1.7e12, 1.7e12 + 200), (0, 1.7e12 + 1000, 1.7e12 + 1200)),
        ("", (1.7e12, 1.7e12, 1.7e12 + 200), (1.7e12 + 1000, 1.7e12 + 1000, 1.7e12 + 1200)),
    ],
    ids=["from a stamp", "from each trace", "epoch", "epoch, twice"],
)
def test_another_programs_times_count_once_and_from_the_first_touch(channel, first, second):
    trace = '<trace timeOffset="{}">0 0 {}, 9 9 {}</trace>'
    ink = from_inkml(
        f"""<ink><definitions><timestamp xml:id="began" time="1700000000000"/></definitions>
        <traceFormat><channel name="X"/><channel name="Y"/><channel name="T" {channel}/>
        </traceFormat>{trace.format(*first)}{trace.format(*second)}</ink>""".encode()
    )
    assert [stroke.t_ms.tolist() for stroke in ink.strokes] == [[0, 200], [1000, 1200]]


def test_json_is_read_in_any_unicode_and_in_nothing_else():
    ink = Ink((Stroke(np.array([(1.0, 2), (3, 4)])),), (10, 10), device="Lápiz")
    text = to_json(ink).decode()
    for encoding in ("utf-8-sig", "utf-16"):
        assert to_json(from_json(text.encode(encoding))) == to_json(ink)
    with pytest.raises(Refusal, match="not in Unicode"):
        from_json(text.encode("cp1252"))
    with pytest.raises(Refusal, match="xy_mm"):
        from_json(text.replace("3.0", "NaN").encode())
