"""Matches Chinese companies to their English names.

A Chinese company's English name spells its town and its brand, and translates its trade.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cpdist

from mastering.engine.core.arrays import Ints, Mask
from mastering.engine.core.values import as_mask

_TRADES = {
    "科技": "TECHNOLOGY", "技术": "TECHNOLOGY", "贸易": "TRADING", "商贸": "TRADING",
    "进出口": "IMPORTANDEXPORT", "电子": "ELECTRONICS", "电器": "ELECTRIC", "电气": "ELECTRIC",
    "机械": "MACHINERY", "设备": "EQUIPMENT", "制造": "MANUFACTURING", "工业": "INDUSTRIAL",
    "实业": "INDUSTRIAL", "工程": "ENGINEERING", "化工": "CHEMICAL", "材料": "MATERIALS",
    "塑料": "PLASTICS", "五金": "HARDWARE", "纺织": "TEXTILE", "服装": "GARMENT", "食品": "FOOD",
    "医药": "PHARMACEUTICAL", "包装": "PACKAGING", "物流": "LOGISTICS", "汽车": "AUTOMOTIVE",
    "能源": "ENERGY", "信息": "INFORMATION", "软件": "SOFTWARE", "国际": "INTERNATIONAL",
    "发展": "DEVELOPMENT", "投资": "INVESTMENT", "控股": "HOLDING", "集团": "GROUP",
    "市": "", "省": "",
}  # fmt: skip
_LETTERS_A_TYPO = 18
_MOST_CUT = 6
"""This many letters may be missing at the end, as in Tech."""


def are_translations(letters: pa.Array, left: Ints, right: Ints) -> Mask:
    """Takes names without their spaces. Two Chinese names may sound the same, and are not tried."""
    found, is_latin = np.zeros(len(left), bool), as_mask(pc.string_is_ascii(letters))
    if is_latin.all():
        return found
    is_chinese = as_mask(pc.match_substring_regex(letters, r"\p{Han}{2}"))
    chinese, latin = np.where(is_latin[left], [right, left], [left, right])
    at = np.flatnonzero(is_chinese[chinese] & is_latin[latin])
    names, written = letters.take(chinese[at]).dictionary_encode(), letters.take(latin[at])
    english = pa.array(map(_in_english, names.dictionary.to_pylist()), pa.string())
    english = english.take(names.indices)
    sides = (english.to_pylist(), written.to_pylist())
    whole, cut = (pc.utf8_length(each).to_numpy() for each in (english, written))
    is_cut = cpdist(*sides, scorer=Prefix.similarity) == cut
    is_cut &= whole - cut <= np.minimum(_MOST_CUT, whole // 4)
    found[at] = is_cut | (cpdist(*sides, scorer=OSA.distance) <= whole // _LETTERS_A_TYPO)
    return found


def _in_english(name: str) -> str:
    from anyascii import anyascii

    return anyascii(re.sub("|".join(_TRADES), lambda found: _TRADES[found[0]], name)).upper()
