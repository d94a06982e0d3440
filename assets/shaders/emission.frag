// The emitted light alone, at low resolution, as the input of bloom.

#include "view.glsl"
#include "color.glsl"

in vec2 uv;
out vec4 emitted;

void main() {
    vec2 texel = vec2(dFdx(uv.x), dFdy(uv.y));
    vec3 total = vec3(0.0);
    for (int index = 0; index < 16; index++) {
        vec2 picture_uv = uv + texel * (vec2(index & 3, index >> 2) - 1.5) / 4.0;
        bool is_solid = solid_depth(textureLod(whole_depths, picture_uv, 0.0).r) < ground_depth(picture_uv);
        total += is_solid ? glow_of(textureLod(whole_colors, picture_uv, 0.0)) : glow_of_overlay(textureLod(whole_ground_overlays, picture_uv, 0.0));
    }
    emitted = vec4(total / 16.0, 1.0);
}
