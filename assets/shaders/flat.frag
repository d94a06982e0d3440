// The pixel look: each colour in three flat tones, with a dark line where a solid passes behind another.

uniform vec3 skylight, ground;

#include "view.glsl"
#include "color.glsl"
#include "sun.glsl"
#include "grid.glsl"

out vec4 result;

const float LEVELS = 15.0;  // of each of red, green and blue
const float STAIN_LEVELS = 4.0;

bool is_overlapped(Sight sight, ivec2 pixel) {
    float nearest = NOTHING;
    for (int side = 0; side < 2; side++) {
        ivec2 there = clamp(pixel + ivec2(side - 1, side), ivec2(0), ivec2(tile.zw) - 1);
        nearest = min(nearest, solid_depth(texelFetch(depths, there, 0).r));
    }
    return sight.depth - nearest > 12.0 * length(view_up) * remoteness(sight.depth) / picture_size.y;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Sight sight = sight_at(pixel);
    float sunny = sight.depth < NOTHING ? hard_sunshine(sight.position, sight.normal) : 1.0;
#ifdef TRANSPARENT
    result = vec4(0.0, 0.0, 0.0, 0.15 * (1.0 - sunny));
#else
    float lines = sight.depth < NOTHING ? step(0.3, grid_at(sight.spot)) : 0.0;
    result = vec4(to_srgb(ground * mix(skylight, vec3(1.0), 0.3 + 0.7 * sunny) * (1.0 - 0.08 * lines)), 1.0);
#endif
#ifdef STAINS
    vec4 stain = texelFetch(stains, pixel, 0);
    result = mix(result, vec4(to_srgb(color_of_stain(stain)), 1.0), floor(stain.a * STAIN_LEVELS + 0.5) / STAIN_LEVELS);
#endif
    if (sight.is_solid) {
        vec4 surface = texelFetch(colors, pixel, 0);
        vec3 color = to_linear(floor(surface.rgb * LEVELS + 0.5) / LEVELS);
        float toward = dot(sight.normal, sun);
        if (surface.a < 0.75) color *= is_overlapped(sight, pixel) ? skylight * skylight : toward > 0.1 ? vec3(1.0) : skylight;
        if (abs(surface.a - 0.5) < 0.25 && dot(sight.normal, normalize(sun - view_ahead)) > 0.92) color = mix(color, vec3(1.0), 0.6);
        result = vec4(to_srgb(color), 1.0);
    }
}
