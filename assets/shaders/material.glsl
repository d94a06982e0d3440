// A surface is an sRGB colour with its material in alpha: from 0 matt, from 0.38 metal and from 0.76 glowing, plus 0.24
// of its roughness. Its opacity goes into the alpha of its normal.

uniform vec2 opacities;  // the least and the greatest that this pass draws

flat out float opacity;

// Moves a vertex out of view if its solid belongs to another pass.
vec4 if_drawn(vec4 on_screen) {
    return opacity >= opacities.x && opacity <= opacities.y ? on_screen : vec4(2.0, 2.0, 2.0, 1.0);
}
