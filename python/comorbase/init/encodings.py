"""Which encoding each file is read in. The user names it: init never guesses one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from comorbase.errors import UserError
from comorbase.init.draft import Keys, as_key
from comorbase.readers import formats, paths


@dataclass
class Encodings:
    folder: Path
    usual: str | None = None
    """That of the text files which are not UTF-8."""
    named: dict[str, str] = field(default_factory=dict)
    """That of single files, by name or pattern."""

    @classmethod
    def stated(cls, source: Path, options: Sequence[str]) -> "Encodings":
        """From options such as cp1252 and labs.txt=utf-16."""
        pairs = [option.rpartition("=") for option in options]
        for _, _, encoding in pairs:
            with formats.decoding("", encoding):
                "".encode(encoding)
        usual = {encoding for name, _, encoding in pairs if not name}
        if len(usual) > 1:
            raise UserError("--encoding names several encodings. Say which file has which: --encoding labs.txt=utf-16.")
        named = {name: encoding for name, _, encoding in pairs if name}
        encodings = cls(source if source.is_dir() else source.parent, next(iter(usual), None), named)
        encodings._spare_utf8(paths.files_of(source))
        return encodings

    def _spare_utf8(self, files: Sequence[Path]) -> None:
        """The usual encoding would garble the files that are UTF-8 already."""
        if self.usual is None or formats.is_utf8(self.usual):
            return
        extends_ascii = "a,".encode(self.usual) == b"a,"
        for file in files:
            is_text = not file.name.lower().endswith((*paths.PARQUET, *paths.WORKBOOK, *paths.STATISTICAL))
            if is_text and not self.of(file)["insist"] and formats.is_utf8_text(file, or_ascii=not extends_ascii):
                self.named[self.name(file)] = "utf-8"

    def name(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()

    def of(self, file: Path) -> dict[str, Any]:
        """How Reader.open is to decode a file."""
        return paths.decoding(self.name(file), self.named, self.usual)

    @property
    def keys(self) -> Keys:
        """The same as keys of [source]."""
        usual = {"encoding": self.usual} if self.usual else {}
        return usual | {f"encodings.{as_key(name)}": encoding for name, encoding in self.named.items()}

    def question(self, names: Sequence[str]) -> str:
        """What to ask about files that could not be decoded."""
        listed = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
        single = f"--encoding {names[0]}=utf-16"
        if self.usual:
            return (
                f"Which encoding do these files have? They are neither UTF-8 nor {self.usual}: {listed}. "
                f"Run init again with one more option for each, such as {single}."
            )
        return (
            f"Which encoding do these files have? They are not UTF-8: {listed}. Run init again with --encoding cp1252 "
            "(Windows in western Europe) or another; files that are UTF-8 are still read so. If they differ, name "
            f"single files as well: {single}."
        )
