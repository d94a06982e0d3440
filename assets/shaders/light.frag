// Sun and sky on the surfaces, and a ground that fades into the horizon.

uniform sampler2D shade, halo;
uniform vec3 sunlight, skylight, bounce, backlight, ground, horizon, zenith;
uniform vec4 paint;
uniform float crevices, bloom, vignette, samples;

#include "view.glsl"
#include "color.glsl"
#include "sun.glsl"
#include "grid.glsl"
#include "metal.glsl"

out vec4 result;

// Leaves colours as they are up to a knee, and above it rolls them off toward white without changing hue.
vec3 tone_mapped(vec3 color) {
    const float KNEE = 0.7;
    float peak = max(peak_of(color), KNEE);
    float mapped = 1.0 - (1.0 - KNEE) * exp((KNEE - peak) / (1.0 - KNEE)), excess = peak - mapped;
    return mix(color * mapped / peak, vec3(mapped), 1.0 - 1.0 / (1.0 + excess * (0.04 + 0.05 * excess)));
}

// How much of the sky and of the sun it sees.
vec2 shade_at(Sight sight, ivec2 pixel) {
#ifdef DRAFT
    return vec2(sight.is_solid ? 0.72 : 1.0, hard_sunshine(sight.position, sight.normal));
#else
    vec2 own = signature(sight);
    vec3 total = vec3(0.0);
    for (int index = 0; index < 4; index++) {
        ivec2 there = min(pixel / 2 + ivec2(index & 1, index >> 1), textureSize(shade, 0) - 1);
        vec4 other = texelFetch(shade, there, 0);
        total += vec3(other.xy, 1.0) * (likeness(own, other.zw) + 1e-9);
    }
    return vec2(pow(total.x / total.z, crevices), total.y / total.z);
#endif
}

vec3 light_on(vec3 normal, vec3 albedo, vec2 seen) {
    vec3 ambient = mix(bounce, skylight, 0.5 + 0.5 * normal.z);
    vec3 direct = sunlight * max(dot(normal, sun), 0.0) * seen.y * mix(seen.x, 1.0, 0.75);
    // Light that bounces between neighbours keeps their colour, so crevices deepen instead of going grey.
    vec3 bounced = (ambient + 0.3 * sunlight) * albedo * (0.1 + 0.9 * sqrt(seen.x)) * (1.0 - seen.x) * 0.6 / crevices;
    return direct + ambient * seen.x + bounced;
}

vec3 solid_color(Sight sight, vec4 surface, vec2 seen, vec3 spill) {
    vec3 view = -normalize(ray_through(sight.spot)), normal = sight.normal;
    vec3 albedo = mix(to_linear(surface.rgb), paint.rgb, paint.a);
    float facing = clamp(dot(normal, view), 0.0, 1.0), edge = (1.0 - facing) * (1.0 - facing);
    float gloss = pow(max(dot(normal, normalize(sun + view)), 0.0), 40.0) * max(dot(normal, sun), 0.0) * (1.0 - paint.a);
    float from_behind = max(dot(normal, normalize(vec3(-sun.xy, 0.35))), 0.0);
    vec3 color = albedo * (light_on(normal, albedo, seen) + spill + backlight * from_behind * seen.x);
    color += sunlight * seen.y * gloss * 0.2 + (0.1 * skylight + 0.4 * backlight * from_behind) * edge * edge * seen.x;
#ifdef METAL
    bool is_metal = sight.is_solid && abs(surface.a - 0.5) < 0.25 && paint.a == 0.0;
    vec3 mirrored = metal(sight, albedo, view, seen.x, seen.y, is_metal) + 0.5 * albedo * spill;
    if (is_metal) color = mirrored;
#endif
#ifdef BLOOM
    // Brightest where it faces the eye and stands free, so that a glowing mass keeps its form.
    if (surface.a > 0.75) color = 0.2 * color + glow_of(surface) * (0.22 + 0.78 * facing * facing) * (0.2 + 0.9 * seen.x);
#endif
    return color;
}

// The ground and the sky, premultiplied.
vec4 backdrop(Sight sight, vec3 shadow, vec3 spill) {
    float haze = 1.0 - smoothstep(0.0, 1.0, 1.5 * max(focus, view_origin.z) / max(sight.depth, 1e-3 * focus));
#ifdef TRANSPARENT
    // A shadow that the frame would cut off fades out before it.
    vec2 inside = smoothstep(0.0, 0.07, 0.5 - abs(sight.spot - 0.5));
    float darkness = max(0.99 - to_srgb(shadow).g, 0.0) * (1.0 - haze) * inside.x * inside.y;
    return vec4(0.0, 0.0, 0.0, darkness);
#else
    vec3 ray = normalize(view_ahead + aside(sight.spot));
    float height = has_ground > 0.0 ? max(ray.z, 0.0) : abs(ray.z);
    vec3 sky = mix(horizon, zenith, 1.0 - exp(-height * (2.0 + 0.12 / peak_of(zenith))));
    vec3 lit = ground * (light_on(UP, ground, vec2(1.0)) * shadow + 3.0 * spill);
    lit = mix(lit, vec3(0.2), 0.2 * grid_at(sight.spot) * min(1.0, 0.15 + 2.0 * ground.g));
    return vec4(mix(lit, sky, haze), 1.0);
#endif
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Sight sight = sight_at(pixel);
    vec2 seen = sight.depth < NOTHING ? shade_at(sight, pixel) : vec2(1.0);
    vec3 spill = vec3(0.0);
#ifdef BLOOM
    spill = textureLod(halo, sight.spot, 0.0).rgb;
#endif
    vec3 shadow = light_on(UP, ground, seen) / light_on(UP, ground, vec2(1.0));
    vec4 color = backdrop(sight, shadow, spill * bloom);
#ifdef STAINS
    vec4 stain = textureLod(stains, gl_FragCoord.xy / tile.zw, 0.0);
    vec3 hue = color_of_stain(stain);
    hue = mix(hue, paint.rgb * 0.12, paint.a) * shadow * (scent_glow > 0.0 ? 0.06 : 1.0);
    color = color * (1.0 - stain.a) + vec4(hue * stain.a + glow_of_stain(stain), stain.a);
#endif
    if (sight.is_solid) color = vec4(solid_color(sight, texelFetch(colors, pixel, 0), seen, 3.0 * bloom * spill), 1.0);
    vec3 veil = spill * bloom * (sight.is_solid ? 0.4 : 1.0);
    color.rgb += veil;
#ifdef TRANSPARENT
    color.a += (1.0 - color.a) * min(2.0 * peak_of(veil), 1.0);
    result = vec4(to_srgb(tone_mapped(color.rgb / max(color.a, 1e-4))), 1.0) * color.a;
#else
    vec2 from_middle = sight.spot - 0.5;
    color.rgb *= 1.0 - vignette * dot(from_middle, from_middle);
    // The same for all samples of a pixel, or their mean would undo it. Integers keep it exact in a large picture.
    uvec2 merged = uvec2(max(tile.xy + gl_FragCoord.xy, 0.0) / samples);
    float dither = float((merged.x * 49471u + merged.y * 37345u) & 65535u) / 65536.0 - 0.5;
    result = vec4(to_srgb(tone_mapped(color.rgb)) + dither / 255.0, 1.0);
#endif
}
