"""Colours, fonts and sizes."""

from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

Rgb = tuple[float, float, float]


def _rgb(code: str) -> Rgb:
    red, green, blue = bytes.fromhex(code)
    return red / 255, green / 255, blue / 255


TEXT, MUTED, BACKGROUND, WHITE = map(_rgb, ("2b2f36", "6f747c", "f6f4f0", "ffffff"))
ACCENT, FIELD_OF_VIEW, PERSONAL_SPACE, ERROR, WARNING = map(_rgb, ("1b7f79", "2f7fd1", "e0821e", "c0392b", "94600a"))
FORM, LINK = map(_rgb, ("8558d6", "b0357f"))
_FIELD, _HOVER, _SELECTED, _LINE, _GRAB = map(_rgb, ("e9e6df", "dbe7e3", "bcdcd6", "d9d5cc", "a9d3cd"))
_FONTS = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
_TEXT_SIZE = 15.5

_COLORS = {
    TEXT: "text input_text_cursor",
    MUTED: "text_disabled",
    BACKGROUND: "window_bg title_bg title_bg_active tab scrollbar_bg",
    WHITE: "popup_bg",
    ACCENT: "check_mark tab_selected_overline nav_cursor",
    _FIELD: "frame_bg button header",
    _HOVER: "frame_bg_hovered frame_bg_active button_hovered header_hovered tab_hovered",
    _SELECTED: "button_active header_active tab_selected text_selected_bg",
    _LINE: "border separator scrollbar_grab",
    _GRAB: "plot_histogram slider_grab slider_grab_active scrollbar_grab_hovered scrollbar_grab_active",
}
SELECTED = _SELECTED


def pack_color(color: Rgb, alpha: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32((*color, alpha))


def px(size: float) -> float:
    """Scales a size by the display's scale factor and the user's text size."""
    return size * imgui.get_style().font_scale_dpi


def load_fonts() -> imgui.ImFont:
    """Returns the font for YAML."""
    fonts, merged = imgui.get_io().fonts, imgui.ImFontConfig()
    merged.merge_mode = True
    roboto = str(_FONTS / "Roboto" / "Roboto-Regular.ttf")
    fonts.add_font_from_file_ttf(roboto, _TEXT_SIZE)
    fonts.add_font_from_file_ttf(str(_FONTS / "Font_Awesome_6_Free-Solid-900.otf"), _TEXT_SIZE - 2, merged)
    fonts.add_font_from_file_ttf(str(_FONTS / "Inconsolata-Medium.ttf"), _TEXT_SIZE)
    return fonts.add_font_from_file_ttf(roboto, _TEXT_SIZE - 2, merged)  # for Greek and Cyrillic


def apply(scale: float) -> None:
    style = imgui.get_style()
    imgui.style_colors_light()
    for color, names in _COLORS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), imgui.ImVec4(*color, 1.0))
    style.set_color_(imgui.Col_.modal_window_dim_bg, imgui.ImVec4(*TEXT, 0.35))
    style.font_scale_dpi, style.font_size_base = scale, _TEXT_SIZE
    pairs = {"window_padding": (10, 9), "frame_padding": (8, 5), "item_spacing": (6, 6), "item_inner_spacing": (4, 4)}
    for name, (x, y) in pairs.items():
        setattr(style, name, imgui.ImVec2(x * scale, y * scale))
    sizes = {"frame_rounding": 5, "grab_rounding": 4, "popup_rounding": 7, "tab_rounding": 5, "scrollbar_size": 11}
    for name, size in (sizes | {"indent_spacing": 10, "grab_min_size": 11}).items():
        setattr(style, name, size * scale)
