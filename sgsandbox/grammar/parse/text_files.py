"""Reading a grammar's file as text."""

from pathlib import Path

from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.parser import decode
from sgsandbox.grammar.problems import Location, ProblemCode, Report

MOST_BYTES = limits.FILE_BYTES + limits.MAP_BYTES  # of one file, since a map may be typed into a grammar
TOO_LARGE = (
    f"a grammar may have {limits.FILE_BYTES:,} bytes, with all that it includes, "
    f"and {limits.MAP_BYTES:,} more for a map. Make it smaller."
)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise Report().fatal(
            Location(str(path)), f"cannot read this file: {error.strerror}.", ProblemCode.BAD_FILE
        ) from error
    if content[:200].lstrip().lower().startswith(b"<!doctype html"):
        remedy = "Save the plain text that it shows. For a page that sgsandbox wrote, Python has World.open."
        raise Report().fatal(Location(str(path), 1, 1), f"this is a web page. {remedy}", ProblemCode.SYNTAX)
    if len(content) > MOST_BYTES:
        raise Report().fatal(Location(str(path), 1, 1), TOO_LARGE, ProblemCode.TOO_LARGE)
    return decode(content, str(path))
