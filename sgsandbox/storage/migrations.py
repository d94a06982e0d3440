"""Reading a saved world of an older format as one of the next."""

from collections.abc import Callable

import numpy as np

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.minds.base import MEMBER_FIELDS
from sgsandbox.engine.minds.registry import RUNTIMES
from sgsandbox.storage.archive import ArchiveReader
from sgsandbox.storage.validation import require_within, whole_number

_FIELDS_1 = {
    "things": "id parent position orientation scale born generation parent_age template reach tint tinted",
    "actors": "row velocity landed",
    "colony": "delivered first_found first_delivered starved eaten trips graves",
}
# In the order of `ants.kind`.
_ANT_FIELDS_1 = {
    "trails": "way rewarded",
    "goals": "at progress hunger layout node target searched places way goal errand remembered "
    "route route_next route_end",
    "script": "",
    "snapshots": "heading steer album pages thinned walked steered lost",
}


def _from_format_1(reader: ArchiveReader, compiled: Compiled) -> None:
    header = reader.header
    if compiled.loads or compiled.minds:
        _separate_loads(reader, compiled)
    _drop_rules_of_scripts(reader, compiled)
    if compiled.minds:
        _separate_minds(reader, compiled)
    header["fields"] = [f"{table}.{name}" for table, names in _FIELDS_1.items() for name in names.split()]
    header["fields"] += reader.migrated


def _separate_loads(reader: ArchiveReader, compiled: Compiled) -> None:
    """The last counter was 1 more than the template of the load."""
    counters = reader.array("things.counters", "f8", (reader.header["things"], len(compiled.counters) + 1))
    require_within("things.load", counters[:, -1], 0, len(compiled.names))
    reader.migrated |= {"things.counters": counters[:, :-1], "things.load": counters[:, -1] - 1}


def _drop_rules_of_scripts(reader: ArchiveReader, compiled: Compiled) -> None:
    """A scripted template had two further rules, to take and to drop."""
    are_real = []
    for template in compiled.grammar.templates.values():
        are_real += [True] * len(template.rules) + [False] * (2 if template.mind and template.mind.script else 0)
    reader.migrated["rules.fired"] = reader.array("rules.fired", "i8", (len(are_real),))[np.array(are_real, bool)]


def _separate_minds(reader: ArchiveReader, compiled: Compiled) -> None:
    """Every actor had a record with the fields of every mind."""
    header, actors = reader.header, reader.header["actors"]
    kinds = reader.array("ants.kind", "i1", (actors,))
    header["lengths"] = {}
    for kind, (mind, names) in enumerate(_ANT_FIELDS_1.items()):
        if mind not in compiled.minds:
            continue
        header["lengths"][mind] = int(np.count_nonzero(kinds == kind))
        for field in (*MEMBER_FIELDS, *RUNTIMES[mind].FIELDS):
            if field.stored_name in ("id", "found_at", *names.split()):
                column = reader.array(f"ants.{field.stored_name}", field.type, (actors, *field.shape))
                reader.migrated[f"{mind}.{field.stored_name}"] = column[kinds == kind]
    if "snapshots" in compiled.minds:
        albums = header["lengths"]["snapshots.albums"] = whole_number(header["albums"])
        require_within("the number of albums", albums, 0, 256)
        reader.migrated["snapshots.albums"] = reader.array("colony.albums", "f4", (albums, 128, 40, 4))


# The first reads format 1 as format 2, and so on.
MIGRATIONS: tuple[Callable[[ArchiveReader, Compiled], None], ...] = (_from_format_1,)
