// The lighting pass: sun and sky light on the G-buffer, and a ground that fades into the horizon.

uniform sampler2D ambient_occlusion, blurred_emission;
uniform vec3 sunlight, skylight, bounce, backlight, ground, horizon, zenith;
uniform vec4 color_override;
uniform float occlusion_exponent, bloom, vignette, samples;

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

// The visibility of the sky (x) and of the sun (y), upsampled from half size.
vec2 visibility_at(Fragment fragment, ivec2 pixel) {
#ifdef DRAFT
    return vec2(fragment.is_solid ? 0.72 : 1.0, hard_sun_visibility(fragment.position, fragment.normal));
#else
    vec2 own = edge_key(fragment);
    vec3 total = vec3(0.0);
    for (int index = 0; index < 4; index++) {
        ivec2 there = min(pixel / 2 + ivec2(index & 1, index >> 1), textureSize(ambient_occlusion, 0) - 1);
        vec4 other = texelFetch(ambient_occlusion, there, 0);
        total += vec3(other.xy, 1.0) * (bilateral_weight(own, other.zw) + 1e-9);
    }
    return vec2(pow(total.x / total.z, occlusion_exponent), total.y / total.z);
#endif
}

vec3 light_on(vec3 normal, vec3 albedo, vec2 visibility) {
    vec3 ambient = mix(bounce, skylight, 0.5 + 0.5 * normal.z);
    vec3 direct = sunlight * max(dot(normal, sun), 0.0) * visibility.y * mix(visibility.x, 1.0, 0.75);
    // Light that bounces between neighbours keeps their colour, so crevices deepen instead of going grey.
    vec3 bounced = (ambient + 0.3 * sunlight) * albedo * (0.1 + 0.9 * sqrt(visibility.x)) * (1.0 - visibility.x) * 0.6 / occlusion_exponent;
    return direct + ambient * visibility.x + bounced;
}

vec3 solid_color(Fragment fragment, vec4 surface, vec2 visibility, vec3 bloom_light) {
    vec3 view = -normalize(ray_through(fragment.picture_uv)), normal = fragment.normal;
    vec3 albedo = mix(to_linear(surface.rgb), color_override.rgb, color_override.a);
    float facing = clamp(dot(normal, view), 0.0, 1.0), edge = (1.0 - facing) * (1.0 - facing);
    float gloss = pow(max(dot(normal, normalize(sun + view)), 0.0), 40.0) * max(dot(normal, sun), 0.0) * (1.0 - color_override.a);
    float from_behind = max(dot(normal, normalize(vec3(-sun.xy, 0.35))), 0.0);
    vec3 color = albedo * (light_on(normal, albedo, visibility) + bloom_light + backlight * from_behind * visibility.x);
    color += sunlight * visibility.y * gloss * 0.2 + (0.1 * skylight + 0.4 * backlight * from_behind) * edge * edge * visibility.x;
#ifdef METAL
    bool is_metal = fragment.is_solid && abs(surface.a - 0.5) < 0.25 && color_override.a == 0.0;
    vec3 reflected = metal(fragment, albedo, view, visibility.x, visibility.y, is_metal) + 0.5 * albedo * bloom_light;
    if (is_metal) color = reflected;
#endif
#ifdef BLOOM
    // Brightest where it faces the eye and is unoccluded, so that a glowing mass keeps its form.
    if (surface.a > 0.75) color = 0.2 * color + glow_of(surface) * (0.22 + 0.78 * facing * facing) * (0.2 + 0.9 * visibility.x);
#endif
    return color;
}

// The ground and the sky, premultiplied.
vec4 backdrop(Fragment fragment, vec3 shadow, vec3 bloom_light) {
    float haze = 1.0 - smoothstep(0.0, 1.0, 1.5 * max(focus, view_origin.z) / max(fragment.depth, 1e-3 * focus));
#ifdef TRANSPARENT
    // A shadow that the frame would cut off fades out before it.
    vec2 inside = smoothstep(0.0, 0.07, 0.5 - abs(fragment.picture_uv - 0.5));
    float darkness = max(0.99 - to_srgb(shadow).g, 0.0) * (1.0 - haze) * inside.x * inside.y;
    return vec4(0.0, 0.0, 0.0, darkness);
#else
    vec3 ray = normalize(view_ahead + view_offset(fragment.picture_uv));
    float height = has_ground > 0.0 ? max(ray.z, 0.0) : abs(ray.z);
    vec3 sky = mix(horizon, zenith, 1.0 - exp(-height * (2.0 + 0.12 / peak_of(zenith))));
    vec3 lit = ground * (light_on(UP, ground, vec2(1.0)) * shadow + 3.0 * bloom_light);
    lit = mix(lit, vec3(0.2), 0.2 * grid_at(fragment.picture_uv) * min(1.0, 0.15 + 2.0 * ground.g));
    return vec4(mix(lit, sky, haze), 1.0);
#endif
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Fragment fragment = fragment_at(pixel);
    vec2 visibility = fragment.depth < SKY_DEPTH ? visibility_at(fragment, pixel) : vec2(1.0);
    vec3 bloom_light = vec3(0.0);
#ifdef BLOOM
    bloom_light = textureLod(blurred_emission, fragment.picture_uv, 0.0).rgb;
#endif
    vec3 shadow = light_on(UP, ground, visibility) / light_on(UP, ground, vec2(1.0));
    vec4 color = backdrop(fragment, shadow, bloom_light * bloom);
#ifdef GROUND_OVERLAYS
    vec4 overlay = textureLod(ground_overlays, gl_FragCoord.xy / tile.zw, 0.0);
    vec3 hue = color_of_overlay(overlay);
    hue = mix(hue, color_override.rgb * 0.12, color_override.a) * shadow * (scent_glow > 0.0 ? 0.06 : 1.0);
    color = color * (1.0 - overlay.a) + vec4(hue * overlay.a + glow_of_overlay(overlay), overlay.a);
#endif
    if (fragment.is_solid) color = vec4(solid_color(fragment, texelFetch(colors, pixel, 0), visibility, 3.0 * bloom * bloom_light), 1.0);
    vec3 glare = bloom_light * bloom * (fragment.is_solid ? 0.4 : 1.0);
    color.rgb += glare;
#ifdef TRANSPARENT
    color.a += (1.0 - color.a) * min(2.0 * peak_of(glare), 1.0);
    result = vec4(to_srgb(tone_mapped(color.rgb / max(color.a, 1e-4))), 1.0) * color.a;
#else
    vec2 from_middle = fragment.picture_uv - 0.5;
    color.rgb *= 1.0 - vignette * dot(from_middle, from_middle);
    // Dither is equal for all samples of a pixel, or averaging would undo it. Integers keep it exact in a large picture.
    uvec2 merged = uvec2(max(tile.xy + gl_FragCoord.xy, 0.0) / samples);
    float dither = float((merged.x * 49471u + merged.y * 37345u) & 65535u) / 65536.0 - 0.5;
    result = vec4(to_srgb(tone_mapped(color.rgb)) + dither / 255.0, 1.0);
#endif
}
