"""The characters that the built-in recogniser reads."""

import string
from functools import cache
from pathlib import Path

from stc.core.errors import StcError
from stc.core.files import read_text

# Outside Big5, but common on shop signs in Taiwan and Hong Kong. Old printed forms such as 飮 and 眞 are left out: many
# fonts draw 飲 and 真 that way, and that is how they are typed.
HAN_VARIANTS = (
    "〇鷄麺麪峯綫裏着啓衞羣牀爲僞衆凉况决冲减温鈎銹綉恒碁粧嫺咏栢邨埗鰂氹滙堃喆煊珉瀞犇双庄厦厨猪葱粮烟酔焼鮨丼駅竜"
    "嘅咗啲嘢喺嚟哋冧餸焗啫鱲嚿噃吔叁脚却麽鉄塩献祢尓菓粿鮮攰靭亘坂凃鍳舘廸弍髙"
    "の々"
)
BOPOMOFO = "".join(map(chr, range(0x3105, 0x312A)))
ETHIOPIC_LETTERS = "".join(c for c in map(chr, range(0x1200, 0x135B)) if c.isalpha())
ETHIOPIC_PUNCTUATION = "".join(map(chr, range(0x1360, 0x1369)))
ETHIOPIC_NUMERALS = "".join(map(chr, range(0x1369, 0x137D)))
ETHIOPIC = ETHIOPIC_LETTERS + ETHIOPIC_PUNCTUATION + ETHIOPIC_NUMERALS
ACCENTED = "ÀÁÂÄÇÈÉÊËÍÎÏÑÓÔÖÚÜàáâäçèéêëíîïñóôöúü"
SYMBOLS = string.punctuation + "£€¥°×·«»"
HAN_PUNCTUATION = "，。、！？：；（）「」『』《》〈〉【】～…"


@cache
def big5(common: bool = False) -> str:
    """Big5's 13,053 Han characters, or only the 5,401 of its first level."""
    levels = [(0xA440, 0xC67E)] if common else [(0xA440, 0xC67E), (0xC940, 0xF9D5)]
    codes = (code for first, last in levels for code in range(first, last + 1))
    valid = (code for code in codes if 0x40 <= code & 0xFF <= 0x7E or 0xA1 <= code & 0xFF <= 0xFE)
    return "".join(code.to_bytes(2).decode("big5") for code in valid)


@cache
def default_charset() -> str:
    # Big5 encodes 兀 and 嗀 twice. Their second code points look the same, so they get no class.
    han = "".join(c for c in big5() if c < "\uf900")
    latin = " " + string.digits + string.ascii_letters + ACCENTED + SYMBOLS
    return "".join(dict.fromkeys(latin + ETHIOPIC + HAN_PUNCTUATION + BOPOMOFO + han + HAN_VARIANTS))


def read_charset(path: Path) -> str:
    """Every character in a file, whether they stand one to a line or together."""
    charset = "".join(dict.fromkeys(filter(str.isprintable, read_text(path))))
    if not charset.strip():
        raise StcError(f"{path}: no characters in this file")
    return charset
