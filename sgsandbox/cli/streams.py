"""Standard output and error that ignore write errors, so that a run still writes its files after a pipe closes."""

import io
import os
from typing import Any, TextIO


class TolerantStream(io.TextIOWrapper):
    """After a failure it records the error, and discards later output."""

    failure: OSError | None = None

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self._redirect_to_null(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._redirect_to_null(error)

    def _redirect_to_null(self, error: OSError) -> None:
        self.failure = error
        with open(os.devnull, "wb") as null:  # noqa: PTH123
            os.dup2(null.fileno(), self.fileno())


def tolerant(stream: TextIO | Any) -> TolerantStream:
    """A program that was started without the stream has None for it."""
    if stream is None:
        return TolerantStream(io.BytesIO(), "utf-8", "backslashreplace")
    return TolerantStream(stream.buffer, stream.encoding, "backslashreplace", line_buffering=True)
