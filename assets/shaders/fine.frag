// The picture from the sums of path.frag. Light is smoothed among like pixels, as far as it is still uncertain.

#include "view.glsl"
#include "color.glsl"
#include "look.glsl"
#include "grid.glsl"

uniform sampler2D solid_sums, ground_sums, albedo_sums, normal_sums, overlay_sums, blurred_emission, volumes;
uniform float summed, has_volumes;

out vec4 result;

const int REACH = 4;  // pixels
const float TOLERANCE = 3.0;  // in variances

// A mean of the light that falls on a surface, apart from that surface's own colour.
struct Estimate {
    vec3 light;
    float variance, paths;
};

struct Pixel {
    Estimate solid, ground;
    vec3 normal;
};

Estimate estimate_of(vec3 light, float squares, float paths) {
    float brightness = brightness_of(light), count = max(paths, 1e-4);
    return Estimate(light, (max(squares / count - brightness * brightness, 0.0) + 0.3 * brightness * brightness / count) / max(count, 1.0), paths);
}

Pixel pixel_at(ivec2 place) {
    place = clamp(place, ivec2(0), textureSize(solid_sums, 0) - 1);
    vec4 solid = texelFetch(solid_sums, place, 0), ground = texelFetch(ground_sums, place, 0);
    vec4 albedo = texelFetch(albedo_sums, place, 0), normal = texelFetch(normal_sums, place, 0);
    return Pixel(estimate_of(solid.rgb / max(albedo.rgb, 1e-9), albedo.a, solid.a), estimate_of(ground.rgb / max(ground.a, 1e-9), normal.a, ground.a), normal.xyz / max(solid.a, 1e-9));
}

// The other's light and a 1, both times its weight. `unlikeness` is what is known besides.
vec4 weighted(Estimate own, Estimate other, float unlikeness) {
    vec3 gap = own.light - other.light;
    return vec4(other.light, 1.0) * other.paths * exp(-unlikeness - dot(gap, gap) / (3.0 * TOLERANCE * (own.variance + other.variance) + 1e-9));
}

// Premultiplied: what darkens and tints the background as this light would a ground of its colour.
vec4 caught(vec3 shadow, vec2 picture_uv) {
    vec3 change = to_srgb(shadow) - 1.0;
    change -= clamp(change, -0.01, 0.01);
    float darkness = darkness_of(vec3(-peak_of(-shadow)), picture_uv);
    vec3 added = (to_srgb(ground) * max(min(change, 0.0) + darkness, 0.0) + to_srgb(max(ground, 0.03)) * max(change, 0.0)) * background_top.a;
    float alpha = min(max(darkness, peak_of(added)), 1.0);
    return vec4(to_linear(added / max(alpha, 1e-6)), 1.0) * alpha;
}

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    vec2 picture_uv = picture_uv_of(gl_FragCoord.xy);
    Pixel own = pixel_at(place);
    vec4 on_solid = vec4(0.0), on_ground = vec4(0.0);
    vec2 hits = vec2(0.0);
    for (int y = -REACH; y <= REACH; y++) {
        for (int x = -REACH; x <= REACH; x++) {
            Pixel other = pixel_at(place + ivec2(x, y));
            float away = float(x * x + y * y);
            vec3 bend = own.normal - other.normal;
            on_solid += weighted(own.solid, other.solid, away / 9.0 + 25.0 * dot(bend, bend));
            on_ground += weighted(own.ground, other.ground, away / 20.0);
            // Where a solid covers only a part, as through glass or out of focus, a few hits more or fewer are chance.
            float surplus = other.solid.paths - own.solid.paths;
            hits += vec2(other.solid.paths, 1.0) * exp(-away / 4.0 - surplus * surplus / (0.5 * min(own.solid.paths, abs(summed - own.solid.paths)) + 1e-3));
        }
    }
    vec4 solid = vec4(on_solid.rgb / max(on_solid.a, 1e-9) * texelFetch(albedo_sums, place, 0).rgb, own.solid.paths) / summed;
    float open = max(1.0 - solid.a, 1e-4);
    solid *= hits.x / hits.y / max(own.solid.paths, 1e-9);
    vec3 shadow = on_ground.a > 1e-9 ? on_ground.rgb / on_ground.a : vec3(1.0);
    vec4 color = shows_ground > 0.0 ? vec4(ground * open_ground_light() * shadow, 1.0) : caught(shadow, picture_uv);
    color = with_grid(color, grid_at(picture_uv)) * min(own.ground.paths / summed / open, 1.0);
#ifndef BACKGROUND
    color += vec4(sky_at(picture_uv), 1.0) * (1.0 - color.a);
#endif
    color = solid + (1.0 - solid.a) * with_overlay(color, min(texelFetch(overlay_sums, place, 0) / summed / open, 1.0), shadow);
    if (has_volumes > 0.0) color = with_volume(color, textureLod(volumes, gl_FragCoord.xy / tile.zw, 0.0));
    vec3 glare = vec3(0.0);
#ifdef BLOOM
    glare = bloom * textureLod(blurred_emission, picture_uv, 0.0).rgb * (1.0 - 0.6 * solid.a);
#endif
    result = developed(vec4(color.rgb, min(color.a, 1.0)), glare, picture_uv);
}
