"""Offspring of grammars: crossed, mutated, checked and grown."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import NamedTuple
from zlib import crc32

from sgsandbox.errors import InputError
from sgsandbox.explore.mutations import Mutation, mutation_of
from sgsandbox.explore.runs import Job, Outcome, RunLimits, grown, outcome_of
from sgsandbox.grammar.edit.rewriting import REMOVE, rewritten
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.grammar.loading import Grammar, from_source
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.parse.source import Source
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.world import World

_ATTEMPTS = 40
_DRAWS = 3
_STUNTED = 30  # with so many times fewer things than its parents
_MUTATIONS = (2, 4)  # in a child of one parent; a cross gets one


class Fingerprint(NamedTuple):
    things: int
    looks: int  # a checksum


class BreedJob(NamedTuple):
    """What a worker needs to make one variant. With no `seed`, that is the first parent as it is."""

    parents: Sequence[Source]
    seed: int | None
    boldness: float
    run_limits: RunLimits
    fingerprints: Sequence[Fingerprint]  # of the parents' worlds


class Variant(NamedTuple):
    source: Source  # to breed from; that of the outcome has fewer steps if it was cut short
    descriptions: Sequence[str]  # how it differs from its parent
    outcome: Outcome
    fingerprint: Fingerprint


def grown_variant(breed_job: BreedJob) -> Variant:
    """A child that is stunted, or looks just like a parent, is drawn again a few times."""
    parents, rng = [from_source(source) for source in breed_job.parents], Random(breed_job.seed)
    for _ in range(_DRAWS):
        child, descriptions = (
            (parents[0], []) if breed_job.seed is None else offspring(parents, rng, breed_job.boldness)
        )
        job = Job(
            source=child.source, seed=child.seed, run_limits=breed_job.run_limits, with_picture=True, is_close_up=True
        )
        world, cut_short = grown(job)
        own = _fingerprint_of(world)
        is_stunted = all(own.things * _STUNTED < parent.things for parent in breed_job.fingerprints)
        if breed_job.seed is None or cut_short or not (is_stunted or own in breed_job.fingerprints):
            break
    return Variant(child.source, descriptions, outcome_of(world, job, cut_short), own)


def _fingerprint_of(world: World) -> Fingerprint:
    things = world.things()
    shapes = [world.grammar.templates[name].drawn_shape for name in world.grammar.templates if world.count(name)]
    columns = (things.position, things.size, things.color, things.orientation)
    return Fingerprint(len(things), crc32(b"".join([repr(shapes).encode(), *(column.tobytes() for column in columns)])))


def offspring(parents: Sequence[Grammar], rng: Random, boldness: float = 1) -> tuple[Grammar, list[str]]:
    """A valid grammar that differs from its parents, and how. A change that brings a new warning is not taken."""
    child, *others = rng.sample(parents, min(2, len(parents)))
    descriptions: list[str] = []
    touched: set[KeyPath] = set()
    warnings = max(len(warnings_for(parent)) for parent in (child, *others))

    def take(mutation: Mutation | None) -> bool:
        nonlocal child
        if (
            mutation
            and mutation.changes
            and mutation.description not in descriptions
            and touched.isdisjoint(mutation.changes)
        ):
            with suppress(InputError):
                changed = rewritten(child, mutation.changes)
                if changed != child and len(warnings_for(changed)) <= warnings:
                    child = changed
                    descriptions.append(mutation.description)
                    touched.update(mutation.changes)
                    return True
        return False

    is_crossed = any(take(_crossing(child, other, rng)) for other in others * 3)
    wanted = 2 if is_crossed else rng.randint(*_MUTATIONS)
    for _ in range(_ATTEMPTS):
        if len(descriptions) < wanted:
            take(mutation_of(child, rng, boldness))
    if not descriptions:
        take(Mutation("new seed", {("seed",): (child.seed + rng.randrange(1, 100_000)) % 100_000}))
    return child, descriptions


def _crossing(own: Grammar, other: Grammar, rng: Random) -> Mutation:
    """Takes about half of what differs, and never all of it."""
    differences = list(_differences(to_plain(own.written), to_plain(other.written), ()))
    taken = rng.sample(differences, (len(differences) + rng.randrange(2)) // 2 if len(differences) > 1 else 0)
    return Mutation("A cross", dict(taken))


def _differences(own: Plain, other: Plain, path: KeyPath) -> Iterator[tuple[KeyPath, object]]:
    """A colour is passed on whole, and so are lists that differ in length."""
    if own == other:
        return
    if isinstance(own, dict) and isinstance(other, dict) and path[2:] != ("color",):
        for key in own | other:
            if key in own and key in other:
                yield from _differences(own[key], other[key], (*path, key))
            else:
                yield (*path, key), other.get(key, REMOVE)
    elif isinstance(own, list) and isinstance(other, list) and len(own) == len(other):
        for index, pair in enumerate(zip(own, other, strict=True)):
            yield from _differences(*pair, (*path, str(index)))
    else:
        yield path, other
