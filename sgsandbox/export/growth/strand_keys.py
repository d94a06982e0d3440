"""Names for the points and segments of drawn strands that stay the same from step to step."""

import numpy as np

from sgsandbox.geometry.curves import curved
from sgsandbox.geometry.solids import Integers
from sgsandbox.geometry.strands import Strands, visible

# A key is the id of a link's far end, the low bits of its near end's, and the number of a piece. So a strand's keys
# rise along it, and its values compress well.
_PIECE_BITS, _NEAR_BITS = 5, 19
_ID_SHIFT = _PIECE_BITS + _NEAR_BITS


def keyed(strands: Strands, ids: Integers, *, is_curved: bool) -> tuple[Strands, Integers, Integers]:
    """The strands as they are drawn, with the keys of their points and of their segments.

    `ids` has the thing at each point. It repeats where a link is cut at the edge of a wrapping world.
    """
    is_cut = np.ones(len(ids), bool)
    is_cut[np.unique(ids, return_index=True)[1]] = False
    ids = np.where(is_cut, -np.cumsum(is_cut), ids)
    links = visible(strands._replace(color=np.arange(len(ids))))  # which thus says which points are left
    ids, links = ids[links.color], links._replace(color=strands.color[links.color])
    drawn = curved(links) if is_curved else links
    starts = drawn.segments[:, 0]
    begins_link = starts < len(ids)
    link = np.cumsum(begins_link) - 1
    near, far = ids[links.segments[link]].T
    piece = np.arange(len(starts)) - np.flatnonzero(begins_link)[link]
    segment_keys = far << _ID_SHIFT | near % (1 << _NEAR_BITS) << _PIECE_BITS | piece
    return drawn, np.r_[(ids + 1 << _ID_SHIFT) - 1, segment_keys[~begins_link]], segment_keys
