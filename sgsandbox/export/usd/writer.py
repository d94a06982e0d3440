"""Writes .usdc, .usda and .usdz."""

import errno
import shutil
import tempfile
from pathlib import Path

from pxr import Sdf, Tf

from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource
from sgsandbox.export.usd.phone import phone_stage
from sgsandbox.export.usd.scene import scene_stage
from sgsandbox.files import replacing

_BUILDING_SHARE = 0.95


def _packaged(layer: Path) -> Path:
    """With the other files of its folder. The layer must come first."""
    others, package = [each for each in layer.parent.iterdir() if each != layer], layer.with_suffix(".usdz")
    with Sdf.ZipFileWriter.CreateNew(str(package)) as archive:
        for each in (layer, *others):
            archive.AddFile(str(each), each.name)
    return package


def write(source: ExportSource, output: Output) -> list[str]:
    """USD writes only to a path with its own suffix, so the file is made in a temporary folder and then copied."""
    suffix = output.format.suffix
    with tempfile.TemporaryDirectory(prefix="sgsandbox-") as name:
        folder = Path(name)
        building = source._replace(progress=lambda task, part: source.progress(task, _BUILDING_SHARE * part))
        stage, notes = phone_stage(building, output, folder) if output.is_for_phones else scene_stage(building, output)
        source.progress("Writing the file", _BUILDING_SHARE)
        made = folder / f"scene{'.usda' if suffix == '.usda' else '.usdc'}"
        try:
            if not stage.GetRootLayer().Export(str(made)):
                raise OSError(errno.EIO, "USD could not write there. It may be full", str(folder.parent))
            made = _packaged(made) if suffix == ".usdz" else made
        except Tf.ErrorException as error:
            raise OSError(errno.EIO, "USD could not write there. It may be full", str(folder.parent)) from error
        source.progress("Writing the file", 1.0)
        with made.open("rb") as content, replacing(output.path) as stream:
            shutil.copyfileobj(content, stream)
    return notes + ["A USD file has no place for scents, so they are left out."] * source.shows_scents
