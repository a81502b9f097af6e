"""Put the draft together, try it, and write it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from comorbase.errors import UserError
from comorbase.init.doubts import question_columns, question_files, settle_systems
from comorbase.init.draft import Block, Keys, Question, as_key, listed, questions_of, render
from comorbase.init.layouts import find_preset
from comorbase.init.mapping import Mapping
from comorbase.init.samples import Encodings, survey
from comorbase.init.starters import propose, span_of
from comorbase.init.trial import Facts, try_source
from comorbase.readers.formats import decoding
from comorbase.study.source import Source
from comorbase.study.tables import LIVES

_TOP = (
    "Written by `comorbase init`. Check the mapping and answer each QUESTION by removing the # before the lines that "
    "apply, and deleting its line question_N. Then run `comorbase refresh`."
)
_HOW_DATES = "How are the dates written? They can be read in two ways. The periods below assume the first."
# A refusal that names one of these keys and its values becomes a question.
_SETTLED_BY_A_KEY = [
    ("date_format", ["day-first", "month-first"], _HOW_DATES),
    ("date_format", ["excel", "sas"], _HOW_DATES),
    (
        "time_zone",
        ["Europe/Copenhagen", "UTC"],
        "In which time zone is the registry? Its times all look like a local midnight written in UTC. Put in your own "
        "zone, or UTC if the days are right as written.",
    ),
    ("decimal", [".", ","], "Which is the decimal mark? Some numbers, such as 1,234, can be read in two ways."),
    (
        "certainty",
        ["G", "GZ", "none"],
        "The codes seem to have the marks of German outpatient diagnoses. Should only confirmed ones count (G), past "
        "ones too (GZ), or do the letters mean something else (none)?",
    ),
    (
        "deliveries",
        ["append", "snapshot", "replace", "parts"],
        "A table's files repeat each other. Should rows that came before be dropped (append), only the last file be "
        "read (snapshot), later files correct earlier ones (replace), or every row be kept (parts)?",
    ),
]


@dataclass
class Initialised:
    """What init found."""

    study: Path
    findings: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    problem: str | None = None
    """What stopped the trial, and will stop a refresh."""


def init_study(source: Path, study: Path, given: Keys, check: bool = True, encoding: Sequence[str] = ()) -> Initialised:
    """Write a study file for a folder or a file. `given` holds the keys of [source] that the user has stated.

    `encoding` holds that of the text files, and those of single files, as in "labs.txt=utf-16".
    """
    if not source.exists():
        raise UserError(f"{source}: no such folder or file.")
    if study.exists():
        raise UserError(f"{study} already exists, and init overwrites nothing. Name another file with --output.")
    _check(given)
    source, result = source.resolve(), Initialised(study)
    try:
        study.parent.mkdir(parents=True, exist_ok=True)
        top = Block("source", keys={"path": source.as_posix()})
        encodings = _encodings(source, encoding, top)
        blocks = [Block("", _TOP, {"seed": 1}), top, *_sources(source, top, given, encodings, result)]
        top.keys |= given
        facts = _try(blocks, top, result) if check else None
        if facts:
            blocks += _fitted(facts, top, result)
        top.keys["path"] = _seen_from(study.parent, source)
        with study.open("x", encoding="utf-8") as file:
            file.write(render(blocks))
    except OSError as error:
        raise UserError(f"{error.filename or study}: {error.strerror}. Name another place with --output.") from None
    result.questions = questions_of(blocks)
    return result


def _check(given: Keys) -> None:
    try:
        Source.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        option = "".join(f"--{key}: ".replace("_", "-") for key in problem["loc"][:1])
        raise UserError(f"{option}{problem['msg'].removeprefix('Value error, ')}.") from None


def _encodings(source: Path, options: Sequence[str], top: Block) -> Encodings:
    """Read options such as cp1252 and labs.txt=utf-16, and write them in [source]."""
    named: dict[str, str] = {}
    for name, _, encoding in (option.rpartition("=") for option in sorted(options, key=lambda text: "=" in text)):
        with decoding(name, encoding):
            "".encode(encoding)
        if named.setdefault(name, encoding) != encoding:
            raise UserError("--encoding names several encodings. Say which file has which: --encoding labs.txt=utf-16.")
        top.keys[f"encodings.{as_key(name)}" if name else "encoding"] = encoding
    return Encodings(source if source.is_dir() else source.parent, named.pop("", None), named)


def _seen_from(folder: Path, source: Path) -> str:
    """A relative path where the two lie close together, so that they can be moved as one."""
    if source.is_relative_to(folder.resolve().parent):
        return Path(os.path.relpath(source, folder.resolve())).as_posix()
    return source.as_posix()


def _sources(source: Path, top: Block, given: Keys, encodings: Encodings, result: Initialised) -> list[Block]:
    """Fill in [source], and give the sections of its tables."""
    if source.is_dir() and (preset := find_preset(source, encodings)):
        top.keys |= {"preset": preset.name} | {key: preset.source[key] for key in ["calendar"] if key in preset.source}
        top.comment = f"{preset.description}."
        result.findings.append(f"The folder has the layout of the {preset.name} preset.")
        return []
    samples = survey(source, encodings)
    if not samples:
        raise UserError(f"{source} holds no CSV, Parquet, Excel, SAS, Stata or SPSS file.")
    if undecoded := [sample.undecoded for sample in samples if sample.undecoded]:
        question = (
            f"Which encoding do these files have? They are not {encodings.usual or 'UTF-8'}: "
            f"{', '.join(undecoded[:12])}{', ...' * (len(undecoded) > 12)}. Run init again and name it for each, "
            f"as in --encoding {undecoded[0]}=cp1252 (Windows in western Europe). --encoding cp1252 alone "
            "holds for every text file."
        )
        if not encodings.usual:
            raise UserError(question)
        top.questions.append(Question(question))  # a stray file may be text in no encoding
    mapping = Mapping(samples, top, with_paths=source.is_dir())
    if not mapping.dated:
        result.findings.append("No column gives the dates of stays or diagnoses. If one does, add it to the mapping.")
    settle_systems(mapping, top, stated="system" in given)
    question_columns(mapping)
    unused = question_files(mapping, top)
    result.findings += [f"{layout.name}: {layout.table.sample}" for layout in mapping.layouts]
    if unused:
        top.comment = f"Not used: {listed(unused)}."
        result.findings.append(top.comment)
    result.findings += [f"Not read: {sample.problem}" for sample in samples if sample.problem]
    if unreadable := [sample for sample in samples if sample.problem and not sample.undecoded]:
        text = f"Is the study whole without {listed(unreadable)}? They could not be read. If not, mend them first."
        top.questions.append(Question(text))
    return mapping.blocks


def _try(blocks: list[Block], top: Block, result: Initialised) -> Facts | None:
    """Ingest the draft. What it needs to be told becomes a question."""
    try:
        return try_source(render(blocks, guess=True), result.study.parent)
    except UserError as error:
        message = str(error)
    if 'for each person, set calendar = "shifted"' in message and not top.keys.keys() & {
        "calendar",
        "data_start",
        "data_end",
    }:
        top.keys["calendar"] = "shifted"
        result.findings.append("The dates lie in the future, so they are taken to be shifted for each person.")
        return _try(blocks, top, result)
    asked = {key for question in top.questions for answer in question.answers for key in answer} | set(top.keys)
    for key, values, text in _SETTLED_BY_A_KEY:
        if key not in asked and key in message and f'"{values[1]}"' in message:
            top.questions.append(Question(text, [{key: value} for value in values], assumed=True))
            return _try(blocks, top, result)
    result.problem = message
    return None


def _fitted(facts: Facts, top: Block, result: Initialised) -> list[Block]:
    """Settle the calendar, ask for coverage, and give the analyses."""
    result.findings.append("A trial read every row:")
    for table, kept in facts.kept.items():
        others = [f"; {rows:,} {action}: {rule}" for source, rows, action, rule in facts.left_out if source == table]
        result.findings.append(f"  {table}: {kept:,} kept{''.join(others)}")
    for table in LIVES:
        if sum(rows for source, rows, _, _ in facts.left_out if source == table) > 9 * facts.kept.get(table, 0):
            text = f"Do the {table} have the same ids as the other files? Over nine in ten of their rows were left out."
            top.questions.append(Question(text))
    stated = top.keys.keys() & {"calendar", "data_start", "data_end"}
    span = span_of(facts)
    if span:
        if not stated:
            top.comment += (
                ' The dates are taken as real. If they were shifted for each person, set calendar = "shifted".'
            )
        span = (top.keys.get("data_start", span[0]), top.keys.get("data_end", span[1]))
        missing = {key: day for key, day in zip(("data_start", "data_end"), span, strict=True) if key not in top.keys}
        if missing and not (facts.has_coverage and "data_end" in missing):
            text = (
                "Which days does the registry cover? Until you say, each person counts as observed only from their "
                "first record to their last, so rates and risks are withheld and washouts are empty. These are the "
                "months that the stays span: use them if everyone's stays were recorded throughout."
            )
            top.questions.append(Question(text, [missing], blocking=False))
    return propose(facts, span)
