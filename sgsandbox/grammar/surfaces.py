"""The points of a start entry's surface. Their number is known at once, and they are spread only when needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sgsandbox.grammar.schema.common import Point


@dataclass(frozen=True)
class SurfacePoints(Sequence[Point]):
    length: int
    spread: Callable[[], Sequence[Point]] = field(compare=False, repr=False)

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Point]:
        return iter(self.spread())

    def __getitem__(self, index: Any) -> Any:
        return self.spread()[index]
