import pickle
from dataclasses import FrozenInstanceError, field, replace

import pytest

from sgsandbox.grammar.schema.frozen import Frozen


class Base(Frozen):
    size: int = 1


class Part(Base):
    name: str
    note: str = field(default="", compare=False, repr=False)


def test_it_behaves_as_a_frozen_dataclass():
    part = Part(name="a", note="kept")
    assert (repr(part), list(vars(part))) == ("Part(size=1, name='a')", ["size", "name", "note"])
    assert len({part, Part(name="a"), pickle.loads(pickle.dumps(part))}) == 1
    assert part != replace(part, size=2) and part != Base()
    with pytest.raises(FrozenInstanceError):
        part.size = 2


@pytest.mark.parametrize("given", [{}, {"name": "a", "nmae": "b"}])
def test_a_missing_or_unknown_field_is_refused(given):
    with pytest.raises(TypeError, match="lacks or does not take n"):
        Part(**given)
