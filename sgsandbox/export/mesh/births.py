"""Birth steps ride along as a fourth channel of colours, so that curves and tubes blend them as they do colours."""

import numpy as np

from sgsandbox.export.source import ExportSource, Track
from sgsandbox.geometry.fusion.bodies import packed
from sgsandbox.geometry.solids import Floats, Integers, Solids
from sgsandbox.geometry.strands import Strands


def with_births(source: ExportSource) -> ExportSource:
    assert source.identities
    identities = source.identities()

    def solids() -> Solids:
        found = source.solids()
        return found._replace(color=np.hstack([found.color, identities.attributes(identities.of_solids // 2)]))

    def strands() -> dict[str, Strands]:
        return {
            kind: each._replace(color=np.hstack([each.color, identities.attributes(identities.of_points(kind, each))]))
            for kind, each in source.strands().items()
        }

    def tracks() -> list[Track]:
        return [
            each._replace(color=np.column_stack([each.color, each.first_step + np.arange(len(each.color))]))
            for each in source.tracks()
        ]

    return source._replace(solids=solids, strands=strands, tracks=tracks)


def codes_and_births(color: Floats) -> tuple[Integers, Floats | None]:
    """(..., 3 or 4) as colours 0xRRGGBB, and the birth steps if it has them."""
    return packed(color[..., :3]), color[..., 3] if color.shape[-1] > 3 else None
