// The pixel look: each colour in three flat tones, with a dark line where a solid passes behind another.

uniform sampler2D volumes;
uniform float has_volumes;

#include "view.glsl"
#include "color.glsl"
#include "look.glsl"
#include "sun.glsl"
#include "grid.glsl"

out vec4 result;

const float LEVELS = 15.0;  // of each of red, green and blue
const float OVERLAY_LEVELS = 4.0;

bool is_overlapped(Fragment fragment, ivec2 pixel) {
    float nearest = SKY_DEPTH;
    for (int side = 0; side < 2; side++) {
        ivec2 there = clamp(pixel + ivec2(side - 1, side), ivec2(0), ivec2(tile.zw) - 1);
        nearest = min(nearest, solid_depth(texelFetch(depths, there, 0).r));
    }
    return fragment.depth - nearest > 12.0 * length(view_up) * perspective_scale(fragment.depth) / picture_size.y;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Fragment fragment = fragment_at(pixel);
    float sun_visibility = fragment.depth < SKY_DEPTH ? hard_sun_visibility(fragment.position, fragment.normal) : 1.0;
    float lines = fragment.depth < SKY_DEPTH ? step(0.3, grid_at(fragment.picture_uv)) : 0.0;
    result = vec4(to_srgb(ground * mix(skylight, vec3(1.0), 0.3 + 0.7 * sun_visibility) * (1.0 - 0.08 * lines)), 1.0);
#ifdef BACKGROUND
    vec4 behind = mix(background_bottom, background_top, fragment.picture_uv.y);
    if (shows_ground == 0.0 || fragment.depth >= SKY_DEPTH) result = mix(behind, vec4(0.0, 0.0, 0.0, 1.0), 0.15 * (1.0 - sun_visibility) + 0.04 * lines);
#endif
#ifdef GROUND_OVERLAYS
    vec4 overlay = texelFetch(ground_overlays, pixel, 0);
    result = mix(result, vec4(to_srgb(color_of_overlay(overlay)), 1.0), floor(overlay.a * OVERLAY_LEVELS + 0.5) / OVERLAY_LEVELS);
#endif
    if (fragment.is_solid) {
        vec4 surface = texelFetch(colors, pixel, 0);
        vec3 color = to_linear(floor(surface.rgb * LEVELS + 0.5) / LEVELS);
        float toward = dot(fragment.normal, sun);
        if (surface.a < 0.75) color *= is_overlapped(fragment, pixel) ? skylight * skylight : toward > 0.1 ? vec3(1.0) : skylight;
        if (is_metal(surface) && dot(fragment.normal, normalize(sun - view_ahead)) > 0.92) color = mix(color, vec3(1.0), 0.6);
        result = vec4(to_srgb(color), 1.0);
    }
    vec4 volume = textureLod(volumes, gl_FragCoord.xy / tile.zw, 0.0);
    if (has_volumes > 0.0) result = mix(result, vec4(to_srgb(color_of_overlay(volume)), 1.0), floor(volume.a * OVERLAY_LEVELS + 0.5) / OVERLAY_LEVELS);
}
