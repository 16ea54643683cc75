from hypothesis import given
from hypothesis import strategies as st

from stc.core.geometry import rectangle
from stc.read.lines import Run, make_lines
from stc.read.reading import Pose, Reading


def run(text, box, vertical=False):
    places = [(i + 0.5) / len(text) for i in range(len(text))]
    return Run.of(rectangle(box), Reading(text, places, (0.9,) * len(text), 0, Pose(vertical)))


RUNS = [
    run("TEA", (0, 0, 60, 20)),
    run("HOUSE", (70, 1, 170, 21)),
    run("far", (400, 0, 450, 20)),
    run("牛肉", (0, 40, 40, 60)),
    run("麵", (42, 40, 62, 60)),
    run("右邊", (100, 100, 120, 140), True),
    run("下面", (100, 143, 120, 183), True),
    run("左邊", (60, 100, 80, 140), True),
]


@given(st.permutations(RUNS))
def test_chaining_and_order(runs):
    assert [line.text for line in make_lines(runs)] == ["TEA HOUSE", "far", "牛肉麵", "右邊下面", "左邊"]


def test_a_reading_is_cut_at_its_spaces():
    first, second = run("ሰላም፡ዓለም", (0, 0, 140, 20)).words
    assert (first.text, second.text) == ("ሰላም፡", "ዓለም")
    assert first.polygon[0, 0] == 0 and 70 < first.polygon[1, 0] <= second.polygon[0, 0] < 90
