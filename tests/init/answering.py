"""What a user does with the study that init wrote."""

import re

import comorbase


def answer(study, *lines):
    """Switch on the first line that starts with each of these, and close every question."""
    text = study.read_text(encoding="utf-8")
    for line in lines:
        text, found = re.subn(f"^# ({re.escape(line)}.*)$", r"\1", text, count=1, flags=re.MULTILINE)
        assert found, line
    study.write_text(re.sub(r"(?m)^question_\d+ = .*\n", "", text), encoding="utf-8")


def refreshed(study, *select):
    comorbase.refresh(study, select=select, quiet=True)
    return comorbase.connect(study, functions=False)
