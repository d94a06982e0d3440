"""The system's clipboard for Dear ImGui, which by itself reaches it only on Windows."""

import contextlib

import copykitten
from imgui_bundle import imgui


class Clipboard:
    """Where the system has none, copy and paste still work within the window."""

    def __init__(self) -> None:
        self._fallback = ""
        platform = imgui.get_platform_io()
        platform.platform_set_clipboard_text_fn = self._copy
        platform.platform_get_clipboard_text_fn = self._paste

    def _copy(self, context: object, text: str) -> None:
        self._fallback = text
        with contextlib.suppress(copykitten.CopykittenError):
            copykitten.copy(text)
            self._fallback = ""

    def _paste(self, context: object) -> str:
        try:
            return copykitten.paste().replace("\r\n", "\n")
        except copykitten.CopykittenError:
            return self._fallback
