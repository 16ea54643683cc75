import pytest
from making import write

import stc
from stc.core.recipes import load_recipe


def test_a_file_changes_only_what_it_names(tmp_path, words):
    recipe = write(tmp_path / "mine.toml", '\ufeffbase = "wild"\r\nheight = 48\r\n[paint]\r\nglow = 1\r\n')
    settings = stc.Synthesizer(recipe, {"paint.dots": 0.5}, lexicon=words).engine.settings
    assert (settings.height, settings.paint.glow, settings.paint.dots, settings.paint.outline) == (48, 1, 0.5, 0.25)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('base = "wild"\nhieght = 48', "hieght: no such key"),
        ('base = "wild"\n[paint]\nglow = 2', "paint.glow: Input should be less than or equal to 1"),
        ('base = "nine-step"\nsize = [50, 20]', "lowest, highest"),
        ('base = "nine-step"\nskew = nan', "skew"),
        ("height = 48", "say which recipe"),
        ('base = "wild"\nheight = = 4', "line 2"),
    ],
)
def test_a_wrong_recipe_is_a_wrong_call(run, tmp_path, text, message):
    outcome = run("synth", "--recipe", write(tmp_path / "mine.toml", text))
    assert outcome.code == 2 and message in outcome.err
    assert not (tmp_path / "synth").exists()


def test_a_training_recipe_can_name_another_renderer():
    name = "tps-resnet-bilstm-ctc"
    table = load_recipe(name, [name], {"synth.base": "nine-step-no-distortion", "synth.blur": 0.01})["synth"]
    assert (table["skew"], table["blur"], table["glyph_cache_mb"]) == (0, 0.01, 1024)
    with pytest.raises(stc.StcError, match="no recipe called"):
        load_recipe(name, [name], {"synth.base": "../wild"})
