"""What can be asked of a picture or a film, and what each kind of file allows. Importing it loads no graphics."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from importlib.util import find_spec
from numbers import Integral, Real
from pathlib import Path

from sgsandbox.errors import InputError, missing_extra, suggest
from sgsandbox.export.formats import format_of, suffixes_of
from sgsandbox.files import check_writable
from sgsandbox.grammar.schema.look import LOOK, VIEWS

FILMS = ("growth", "turntable")
PICTURE_SIZE, NOTEBOOK_SIZE, FILM_SIZE, GIF_SIZE = (1600, 1200), (800, 600), (1280, 720), (640, 480)
LONGEST_SIDE = 12_000
MOST_FRAMES = 100_000
_FASTEST = 240
_FPS, _GIF_FPS, _FASTEST_GIF = 30, 25, 50  # a GIF counts in hundredths of a second, and browsers slow down a delay of 1
_H264_SIDE, _H264_BLOCKS = 4096, 36_864  # of 16 by 16 pixels, at the highest level that players commonly support


def _shown(value: object) -> str:
    return f"{value!r:.60}"


def _is_whole(value: object, most: int) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and 1 <= int(value) <= most


def _check_word(option: str, value: object, choices: Collection[str]) -> None:
    if value is not None and (not isinstance(value, str) or value not in choices):
        raise InputError(f"There is no {option} {_shown(value)}. {suggest(str(value), choices)}")


def _checked_size(size: object) -> tuple[int, int]:
    if not isinstance(size, tuple | list) or len(size) != 2 or not all(_is_whole(side, LONGEST_SIDE) for side in size):
        raise InputError(
            f"size cannot be {_shown(size)}. Give a width and a height in pixels, each from 1 to {LONGEST_SIDE:,}."
        )
    return int(size[0]), int(size[1])


def parse_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", text)
    if not sides:
        raise InputError(f"size cannot be {_shown(text)}. Write the width and height in pixels, as in 1920x1080.")
    return _checked_size((int(sides[1]), int(sides[2])))


@dataclass(frozen=True, kw_only=True)
class PictureOptions:
    """None leaves the choice to the grammar, or to the kind of file."""

    size: tuple[int, int] | None = None  # text such as "1920x1080" is parsed
    look: str | None = None
    view: str | None = None
    transparent: bool = False
    film: str | None = None
    frames: int | None = None
    fps: float | None = None

    def __post_init__(self) -> None:
        size: object = self.size
        if size is not None:
            object.__setattr__(self, "size", parse_size(size) if isinstance(size, str) else _checked_size(size))
        _check_word("look", self.look, LOOK.choices)
        _check_word("view", self.view, VIEWS)
        _check_word("film", self.film, FILMS)
        if not isinstance(self.transparent, bool):
            raise InputError(f"transparent cannot be {_shown(self.transparent)}. Give True or False.")
        if self.frames is not None and not _is_whole(self.frames, MOST_FRAMES):
            raise InputError(f"frames cannot be {_shown(self.frames)}. Give a whole number from 1 to {MOST_FRAMES:,}.")
        fps: object = self.fps
        if fps is not None and (isinstance(fps, bool) or not isinstance(fps, Real) or fps < 1 or not fps <= _FASTEST):
            raise InputError(f"fps cannot be {_shown(fps)}. Give a number from 1 to {_FASTEST}.")

    def size_for(self, path: Path) -> tuple[int, int]:
        return self.size or (
            GIF_SIZE if path.suffix.lower() == ".gif" else FILM_SIZE if is_film(path) else PICTURE_SIZE
        )

    def fps_for(self, path: Path) -> float:
        return float(self.fps or (_GIF_FPS if path.suffix.lower() == ".gif" else _FPS))


def is_film(path: Path) -> bool:
    return format_of(path).kind == "film"


def numbered(path: Path, number: int) -> Path:
    """The name with the run of # before its suffix as a number of at least that many digits."""
    start = path.stem.rstrip("#")
    return path.with_stem(f"{start}{number:0{len(path.stem) - len(start)}}")


def first_file(path: Path) -> Path:
    return numbered(path, 1) if is_film(path) and path.suffix.lower() in suffixes_of("picture") else path


def _contradiction(path: Path, options: PictureOptions) -> str | None:
    suffix, (width, height) = path.suffix.lower(), options.size_for(path)
    if suffix == ".gif" and options.fps_for(path) > _FASTEST_GIF:
        return f"a GIF cannot play at an fps of {options.fps}. Use at most {_FASTEST_GIF}, or write an .mp4."
    if suffix == ".mp4" and (width % 2 or height % 2):
        return f"an MP4 needs an even width and height. Use {width + width % 2}x{height + height % 2}."
    blocks = math.ceil(width / 16) * math.ceil(height / 16)
    if suffix == ".mp4" and (max(width, height) > _H264_SIDE or blocks > _H264_BLOCKS):
        return (
            f"a size of {width}x{height} is too large for an MP4. "
            "Keep within 4096x2304, 2304x4096 or 3072x3072, or write numbered frames, such as frame-####.png."
        )
    return None


def check_options(path: Path, options: PictureOptions) -> None:
    if contradiction := _contradiction(path, options):
        raise InputError(f"Cannot write {path}: {contradiction}")


def check_request(path: Path, options: PictureOptions) -> None:
    """Everything that can be known without starting OpenGL."""
    check_options(path, options)
    if path.suffix.lower() == ".mp4" and find_spec("av") is None:
        raise missing_extra("An MP4", "video")
    check_writable(first_file(path))
