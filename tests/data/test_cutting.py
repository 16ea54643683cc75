import numpy as np
from making import box, picture

from stc.core.page import Word
from stc.data.cutting import cut_words
from stc.data.photo_set import LABELS, row
from stc.data.sets import open_set


def test_a_tilted_word_also_comes_in_an_upright_box_if_that_holds_no_other(tmp_path):
    tilted = np.array([[10, 50], [90, 10], [99, 28], [19, 68]], float)
    words = [Word("alone", tilted), Word("crowded", tilted + (0, 100)), box(12, 112, 40, 122, "level")]
    picture(tmp_path / "a.png", (200, 200))
    (tmp_path / LABELS).write_text(row("a.png", words), "utf-8")
    [photo] = open_set(tmp_path).photos
    cuts = [(text, image.shape[:2]) for image, text, _ in cut_words(photo, 0, askew=True)]
    assert cuts == [("alone", (20, 89)), ("alone", (58, 89)), ("crowded", (20, 89)), ("level", (10, 28))]
    assert len(list(cut_words(photo, 0))) == 3
