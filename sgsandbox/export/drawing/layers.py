"""Which pen draws which line. An *ink* is a number that holds a template or a kind of link, and a colour."""

from typing import NamedTuple

import numpy as np

from sgsandbox.export.options import ExportOptions
from sgsandbox.geometry.fusion.bodies import channels, packed
from sgsandbox.geometry.solids import Floats, Integers

_USUAL_PENS = 6
_MOST_SHADES = 300  # that are compared with each other
_LIGHTEST = 0.52  # luma; a lighter pen would hardly show on white
_LUMA = np.array([0.3, 0.59, 0.11])


class PenLayer(NamedTuple):
    name: str
    color: str  # as #rrggbb


def ink_of(owners: Integers, colors: Floats) -> Integers:
    inks: Integers = owners.astype(np.int64) << 24 | packed(colors)
    return inks


def owners_of(inks: Integers) -> Integers:
    return inks >> 24


def layers_of(
    inks: Integers, lengths: Floats, names: list[str], options: ExportOptions
) -> tuple[list[PenLayer], Integers]:
    """The layers from light to dark, which is the order to plot them in, and the layer of each line."""
    inks, rows = np.unique(inks, return_inverse=True)
    weights, colors, by_color = np.bincount(rows, lengths) + 1e-9, channels(inks) / 255, options.layers == "color"
    groups = _shades(inks) if by_color else np.unique(owners_of(inks), return_inverse=True)[1]
    most = options.pens or (_USUAL_PENS if by_color else len(names))
    groups = _merged(*_means(groups, colors, weights), most)[groups]
    means = _means(groups, colors, weights)[0]
    order = np.argsort(-means @ _LUMA, kind="stable")
    layers = []
    for group in order:
        pen = packed(means[group] * min(1, _LIGHTEST / max(means[group] @ _LUMA, 1e-9)))
        owners = ", ".join(names[owner] for owner in np.unique(owners_of(inks[groups == group])))
        layers.append(PenLayer(f"#{packed(means[group]):06x}" if by_color else owners, f"#{pen:06x}"))
    return layers, np.argsort(order)[groups][rows]


def _shades(inks: Integers) -> Integers:
    """Groups the colours by as many of their leading bits as give few enough groups."""
    for dropped in range(8):
        shades, groups = np.unique(inks & (255 >> dropped << dropped) * 0x010101, return_inverse=True)
        if len(shades) <= _MOST_SHADES:
            break
    return groups


def _means(groups: Integers, colors: Floats, weights: Floats) -> tuple[Floats, Floats]:
    totals = np.bincount(groups, weights)
    return np.column_stack([np.bincount(groups, weights * channel) / totals for channel in colors.T]), totals


def _merged(colors: Floats, weights: Floats, most: int) -> Integers:
    """Ward's clustering. The square root keeps a pen for a colour that is rare but unlike the others."""
    groups = np.arange(len(colors))
    while groups.max() >= most:
        means, totals = _means(groups, colors, weights)
        costs = np.square(means[:, None] - means).sum(axis=2) / np.sqrt(1 / totals[:, None] + 1 / totals)
        np.fill_diagonal(costs, np.inf)
        kept, dropped = sorted(np.unravel_index(costs.argmin(), costs.shape))
        groups = np.where(groups == dropped, kept, groups - (groups > dropped))
    return groups
