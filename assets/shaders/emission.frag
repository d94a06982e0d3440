// A small picture of only the light that things give off.

#include "view.glsl"
#include "color.glsl"

in vec2 uv;
out vec4 emitted;

void main() {
    vec2 texel = vec2(dFdx(uv.x), dFdy(uv.y));
    vec3 total = vec3(0.0);
    for (int index = 0; index < 16; index++) {
        vec2 spot = uv + texel * (vec2(index & 3, index >> 2) - 1.5) / 4.0;
        bool is_solid = solid_depth(textureLod(whole_depths, spot, 0.0).r) < ground_depth(spot);
        total += is_solid ? glow_of(textureLod(whole_colors, spot, 0.0)) : glow_of_stain(textureLod(whole_stains, spot, 0.0));
    }
    emitted = vec4(total / 16.0, 1.0);
}
