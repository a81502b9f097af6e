"""Where a category stands in its classification: its title, block and chapter."""

from functools import cache
from typing import NamedTuple

from comorbase.codes.reference import read_data, who_titles

_OUTSIDE = ("other", "Outside the classification")


class Category(NamedTuple):
    """A row of codes.categories."""

    system: str
    category: str
    title: str | None
    block: str
    block_title: str
    chapter: str
    chapter_title: str
    o_to_z: bool


class Outline(NamedTuple):
    """Titles by category, and by the range of each block and chapter."""

    categories: dict[str, str]
    blocks: dict[str, str]
    chapters: dict[str, str]


def _who_outline() -> Outline:
    import simple_icd_10 as who

    titles = {code: title for code, title in who_titles().items() if len(code) == 3}
    # Blocks nest in three chapters. A category belongs to the innermost.
    blocks = {block: who.get_description(block) for block in map(who.get_parent, titles)}
    chapters = {}
    for chapter in filter(who.is_chapter, who.get_all_codes()):
        inside = who.get_children(chapter)
        chapters[f"{inside[0][:3]}-{inside[-1][-3:]}"] = who.get_description(chapter)
    return Outline(titles, blocks, chapters)


@cache
def outline(system: str) -> Outline:
    found = _who_outline() if system == "icd10" else Outline({}, {}, {})
    levels = {"category": found.categories, "block": found.blocks, "chapter": found.chapters}
    for level, name, title in read_data(f"{system}_outline.tsv"):
        levels[level].setdefault(name, title)
    return found


def _holding(category: str, ranges: dict[str, str]) -> tuple[str, str] | None:
    for name, title in ranges.items():
        low, _, high = name.partition("-")
        if len(low) == len(category) and low <= category <= (high or low):
            return name, title
    return None


def _lettered(category: str, chapters: dict[str, str]) -> tuple[str, str] | None:
    """The nearest chapter that covers the category's letter, for national categories beyond WHO's ranges (D49)."""
    names = [name for name in chapters if name[0] <= category[0] <= name[-3]]
    name = max((name for name in names if name[:3] <= category), default=min(names, default=None))
    return (name, chapters[name]) if name else None


def is_o_to_z(system: str, category: str) -> bool:
    """Whether it lies in ICD-10's chapters O to Z (pregnancy to contacts), or in their counterparts in ICD-9."""
    return category >= "O" if system == "icd10" else "630" <= category <= "679" or category >= "740"


@cache
def place(system: str, category: str) -> Category:
    """A category that no block holds takes its chapter as its block."""
    titles, blocks, chapters = outline(system)
    chapter = (_lettered(category, chapters) if system == "icd10" else _holding(category, chapters)) or _OUTSIDE
    block = _holding(category, blocks) or chapter
    return Category(system, category, titles.get(category), *block, *chapter, is_o_to_z(system, category))


def dagger_pairs() -> list[tuple[str, str]]:
    """Pairs of ICD-10 categories that code one disease: the cause (dagger), then the manifestation (asterisk)."""
    return [(dagger, asterisk) for asterisk, daggers in read_data("dagger_pairs.tsv") for dagger in daggers.split()]
