"""Build the starter fonts in fonts/ from Debian and npm packages, each with its licence."""

import shutil
from datetime import date
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables._g_l_y_f import flagOverlapSimple
from fontTools.ttLib.tables.ttProgram import Program
from packages import unpack

from stc.text.charset import big5, default_charset

OUT = Path(__file__).parent.parent / "fonts"
ALL = default_charset()
COMMON = "".join(set(ALL) - (set(big5()) - set(big5(common=True))))

# Package, file, and the characters kept. None keeps the file whole, as a reserved font name requires.
FONTS = [
    ("noto-sans-tc", "NotoSansTC_500Medium.ttf", ALL),
    ("noto-sans-tc", "NotoSansTC_900Black.ttf", COMMON),
    ("noto-serif-tc", "NotoSerifTC_600SemiBold.ttf", COMMON),
    ("fonts-arphic-bkai00mp", "bkai00mp.ttf", COMMON),
    ("chiron-goround-tc", "ChironGoRoundTC_600SemiBold.ttf", COMMON),
    ("noto-sans-ethiopic", "NotoSansEthiopic_400Regular.ttf", ALL),
    ("noto-sans-ethiopic", "NotoSansEthiopic_800ExtraBold.ttf", ALL),
    ("agbalumo", "Agbalumo_400Regular.ttf", ALL),
    ("fonts-sil-abyssinica", "AbyssinicaSIL-Regular.ttf", None),
    ("fonts-senamirmir-washra", "washrab.ttf", None),
    ("fonts-senamirmir-washra", "jiret.ttf", None),
    ("fonts-senamirmir-washra", "zelan.ttf", None),
    ("arimo", "Arimo_400Regular.ttf", ALL),
    ("arimo", "Arimo_700Bold.ttf", ALL),
    ("anton", "Anton_400Regular.ttf", ALL),
    ("courier-prime", "CourierPrime_700Bold.ttf", ALL),
    ("montserrat", "Montserrat_700Bold.ttf", ALL),
    ("oswald", "Oswald_400Regular.ttf", ALL),
    ("pacifico", "Pacifico_400Regular.ttf", ALL),
    ("tinos", "Tinos_400Regular.ttf", ALL),
    ("zilla-slab", "ZillaSlab_600SemiBold.ttf", ALL),
]


def write_subset(source: Path, characters: str, target: Path) -> None:
    font = TTFont(source)
    subsetter = subset.Subsetter(subset.Options(hinting=False, layout_features=["kern"], name_IDs=["*"]))
    subsetter.populate(text=characters)
    subsetter.subset(font)
    # FreeType auto-hints a font that has no program, which makes a glyph slower to draw.
    font["fpgm"] = newTable("fpgm")
    font["fpgm"].program = Program()
    font["fpgm"].program.fromAssembly("PUSHB[ ] 0 FDEF[ ] ENDF[ ]")
    font["maxp"].maxFunctionDefs = font["maxp"].maxStackElements = font["maxp"].maxSizeOfInstructions = 1
    # And it oversamples a glyph that is flagged as having overlaps, which takes four times as long.
    for glyph in map(font["glyf"].get, font.getGlyphOrder()):
        if glyph.numberOfContours > 0:
            glyph.flags[0] &= ~flagOverlapSimple
    notice = f"Changed for stc on {date.today()}: characters and hinting were removed."
    font["name"].setName(notice, 10, 3, 1, 0x409)
    font.save(target)


if __name__ == "__main__":
    (OUT / "licences").mkdir(parents=True, exist_ok=True)
    for package, name, characters in FONTS:
        if package.startswith("fonts-"):
            folder = unpack("debian", package)
            licence = folder / "usr/share/doc" / package / "copyright"
        else:
            folder = unpack("npm", f"@expo-google-fonts/{package}")
            licence = folder / "package/LICENSE_FONT"
        shutil.copy(licence, OUT / "licences" / package.removeprefix("fonts-"))
        source = next(folder.rglob(name))
        if characters:
            write_subset(source, characters, OUT / name)
        else:
            shutil.copy(source, OUT / name)
