"""Perception and flight in plain NumPy, all pairs at once, to hold the kernels against."""

import numpy as np


def offsets_between(positions, bounds):
    offsets = positions[None] - positions[:, None]
    if bounds and bounds.edge == "wrap":
        period = np.subtract(bounds.max, bounds.min)
        offsets -= period * np.round(offsets / period)
    return offsets


def perception(grammar, things):
    """Offsets, and which others are near and which are seen, as [observer, other]."""
    views = [grammar.templates[name].view for name in things.template]
    near_radius, far_radius, angle = (
        np.array([getattr(view, key) for view in views])[:, None]
        for key in ("min_distance", "max_distance", "max_angle")
    )
    offsets = offsets_between(things.position, grammar.world.bounds)
    distances = np.linalg.norm(offsets, axis=2)
    np.fill_diagonal(distances, np.inf)
    sideways = np.linalg.norm(np.cross(offsets, things.velocity[:, None]), axis=2)
    bearings = np.degrees(np.arctan2(sideways, np.einsum("ijk,ik->ij", offsets, things.velocity)))
    bearings[~things.velocity.any(axis=1)] = 0
    near = distances <= near_radius
    return offsets, near, near | ((distances <= far_radius) & (bearings <= angle))


def _shortened(vector, most):
    length = np.linalg.norm(vector)
    return vector * most / length if length > most else vector


def _confined(world, position, velocity):
    bounds = world.bounds
    if world.ground and not world.wraps and position[2] < 0:
        position[2], velocity[2] = -position[2], abs(velocity[2])
    if bounds is None:
        return position, velocity
    low, high = np.array(bounds.min), np.array(bounds.max)
    if bounds.edge == "wrap":
        return low + (position - low) % (high - low), velocity
    below, above = position < low, position > high
    if bounds.edge == "remove":
        return None if (below | above).any() else (position, velocity)
    mirrored = np.where(below, 2 * low - position, np.where(above, 2 * high - position, position))
    return mirrored.clip(low, high), np.where(below, abs(velocity), np.where(above, -abs(velocity), velocity))


def flight(grammar, things):
    """Position and velocity after one step without chance, by id. Those that left are missing."""
    offsets, near, seen = perception(grammar, things)
    agents = [name for name, template in grammar.templates.items() if template.flight]
    result = {}
    for index, name in enumerate(things.template):
        settings, position, velocity = (
            grammar.templates[name].flight,
            things.position[index],
            things.velocity[index],
        )
        if settings is None:
            result[things.id[index]] = position, velocity
            continue
        mates = np.isin(things.template, agents if settings.flocks_with is None else list(settings.flocks_with))
        close, others = near[index] & mates, seen[index] & ~near[index] & mates
        urge = settings.direction * np.array(settings.heading) / (np.linalg.norm(settings.heading) or 1)
        if close.any():
            urge -= settings.separation * offsets[index, close].mean(axis=0)
        if others.any():
            urge += settings.alignment * (things.velocity[others].mean(axis=0) - velocity)
            urge += settings.cohesion * offsets[index, others].mean(axis=0)
        velocity = _shortened(velocity + _shortened(urge, settings.max_acceleration), settings.max_velocity)
        if moved := _confined(grammar.world, position + velocity, velocity):
            result[things.id[index]] = moved
    return result
