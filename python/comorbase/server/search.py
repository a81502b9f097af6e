"""Find a diagnosis from what a person types."""

import re
from collections.abc import Mapping


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def matching(typed: str, names: Mapping[str, str]) -> list[str]:
    """The codes that a code or some words stand for. `names` gives each code's name, with its title.

    A longer code finds its category, with or without the dot. Words match the starts of words, in any order.
    """
    if typed in names:
        return [typed]
    words = _words(typed)
    bare, codes = "".join(words), {code: "".join(_words(code)) for code in names}
    if same := [code for code in names if codes[code] == bare]:
        return same
    if re.fullmatch(r"[a-z]?\d{2}\w*", bare) and len(typed.split()) == 1:
        above = [code for code in names if codes[code][-1:].isdigit() and bare.startswith(codes[code])]
        if above:
            return [max(above, key=len)]
    found = {code: _words(name) for code, name in names.items() if words}
    whole = [code for code, own in found.items() if words in (own, own[1:])]
    return whole or [code for code, own in found.items() if all(any(w.startswith(x) for w in own) for x in words)]
