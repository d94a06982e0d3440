"""Where the gallery and the assets are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel packs both folders into the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
GALLERY = _ROOT / "grammars"


def gallery() -> dict[str, Path]:
    return {path.stem: path for path in sorted(GALLERY.glob("*.yaml"), key=lambda path: path.stem)}
