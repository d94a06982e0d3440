"""Standard output and error that outlive their reader, so that a closed pipe never costs a run its files."""

import io
import os
from typing import Any, TextIO


class TolerantStream(io.TextIOWrapper):
    """After a failure it notes the cause, and drops what follows."""

    failure: OSError | None = None

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self._give_up(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        self.failure = error
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.fileno())


def tolerant(stream: TextIO | Any) -> TolerantStream:
    """A program that was started without the stream has None for it."""
    if stream is None:
        return TolerantStream(io.BytesIO(), "utf-8", "backslashreplace")
    return TolerantStream(stream.buffer, stream.encoding, "backslashreplace", line_buffering=True)
