"""The same work in SciPy and in Mesa."""

import numpy as np
from scipy.spatial import cKDTree


def _shortened(vectors, most):
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors * np.minimum(1, most / np.maximum(lengths, 1e-30))


def _means(observers, vectors, count):
    """Zero for an observer that has none."""
    numbers = np.bincount(observers, minlength=count)
    sums = np.stack([np.bincount(observers, column, count) for column in vectors.T], axis=1)
    return sums / np.maximum(numbers, 1)[:, None], numbers[:, None] > 0


def scipy_step(position, velocity, side, dice, restlessness=0.4):
    """The default flight, in a wrapping box with a corner at the origin. Returns the next positions and velocities."""
    count = len(position)
    first, second = cKDTree(position, boxsize=side).query_pairs(6.0, output_type="ndarray").T
    offset = position[second] - position[first]
    offset -= side * np.rint(offset / side)
    distance, speed = np.sqrt(np.einsum("ij,ij->i", offset, offset)), np.linalg.norm(velocity, axis=1)
    near = distance <= 1.0
    forth = ~near & (np.einsum("ij,ij->i", offset, velocity[first]) >= np.cos(1.4) * distance * speed[first])
    back = ~near & (np.einsum("ij,ij->i", offset, velocity[second]) <= -np.cos(1.4) * distance * speed[second])

    crowd, _ = _means(np.concatenate([first[near], second[near]]), np.vstack([offset[near], -offset[near]]), count)
    observers, seen = np.concatenate([first[forth], second[back]]), np.concatenate([second[forth], first[back]])
    middle, sees_any = _means(observers, np.vstack([offset[forth], -offset[back]]), count)
    pace, _ = _means(observers, velocity[seen], count)
    whim = dice.normal(size=(count, 3))
    whim *= restlessness / np.linalg.norm(whim, axis=1, keepdims=True)
    urge = -0.4 * crowd + 0.7 * (pace - velocity) * sees_any + 0.7 * middle + whim + [0, 0, 0.1]
    velocity = _shortened(velocity + _shortened(urge, 0.25), 1.0)
    return (position + velocity) % side, velocity


def mesa_boids(count, side, vision):
    from mesa.examples.basic.boid_flockers.model import BoidFlockers

    return BoidFlockers(population_size=count, width=side, height=side, vision=vision, separation=1, seed=0)


def scipy_particle_life(positions, velocities, kinds, pulls, side, core, reach):
    first, second = cKDTree(positions, boxsize=side).query_pairs(reach, output_type="ndarray").T
    offsets = positions[second] - positions[first]
    offsets -= side * np.round(offsets / side)
    distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    tent = 1 - np.abs(2 * distances - reach - core) / (reach - core)
    forces = np.zeros_like(positions)
    for own, other, sign in ((first, second, 1), (second, first, -1)):
        strength = np.where(distances <= core, distances / core - 1, pulls[kinds[own], kinds[other]] * tent)
        strength *= sign / distances
        for axis in range(3):
            forces[:, axis] += np.bincount(own, strength * offsets[:, axis], len(positions))
    velocities = 0.7 * velocities + 0.03 * forces
    return (positions + velocities) % side, velocities
