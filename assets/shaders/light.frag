// The lighting pass: sun and sky light on the G-buffer, and a ground that fades into the horizon.

uniform sampler2D ambient_occlusion, blurred_emission;
uniform float occlusion_exponent;

#include "view.glsl"
#include "color.glsl"
#include "look.glsl"
#include "sun.glsl"
#include "grid.glsl"
#include "metal.glsl"

out vec4 result;

// The four texels of the half-size occlusion that a pixel is upsampled from.
mat4 occlusion_round(ivec2 pixel) {
    mat4 texels = mat4(0.0);
#ifndef DRAFT
    for (int index = 0; index < 4; index++) {
        ivec2 there = min((pixel >> 1) + ivec2(index & 1, index >> 1), textureSize(ambient_occlusion, 0) - 1);
        texels[index] = texelFetch(ambient_occlusion, there, 0);
    }
#endif
    return texels;
}

// The visibility of the sky (x) and of the sun (y).
vec2 visibility_at(Fragment fragment, mat4 occlusion) {
#ifdef DRAFT
    return vec2(fragment.is_solid ? 0.72 : 1.0, hard_sun_visibility(fragment.position, fragment.normal));
#else
    vec2 own = edge_key(fragment);
    vec3 total = vec3(0.0);
    for (int index = 0; index < 4; index++) {
        vec4 other = occlusion[index];
        total += vec3(other.xy, 1.0) * (bilateral_weight(own, other.zw) + 1e-9);
    }
    return vec2(pow(total.x / total.z, occlusion_exponent), total.y / total.z);
#endif
}

vec3 light_on(vec3 normal, vec3 albedo, vec2 visibility) {
    vec3 ambient = mix(bounce, skylight, 0.5 + 0.5 * normal.z);
    vec3 direct = sunlight * max(dot(normal, sun), 0.0) * visibility.y * mix(visibility.x, 1.0, 0.75);
#ifdef LAYERS
    // The further lights have no shadow maps, so occlusion stands in for their shadows.
    for (int light = 1; light < 4; light++) direct += light_colors[light].rgb * max(dot(normal, light_directions[light].xyz), 0.0) * visibility.x;
#endif
    // Light that bounces between neighbours keeps their colour, so crevices deepen instead of going grey.
    vec3 bounced = (ambient + 0.3 * sunlight) * albedo * (0.1 + 0.9 * sqrt(visibility.x)) * (1.0 - visibility.x) * 0.6 / occlusion_exponent;
    return direct + ambient * visibility.x + bounced;
}

vec3 solid_color(Fragment fragment, vec3 view, vec4 surface, vec2 visibility, vec3 bloom_light) {
    vec3 normal = fragment.normal, albedo = albedo_of(surface);
    float roughness = roughness_of(surface), polish = 0.7 / max(roughness, 0.1);
    float facing = clamp(dot(normal, view), 0.0, 1.0), edge = (1.0 - facing) * (1.0 - facing);
    float gloss = pow(max(dot(normal, normalize(sun + view)), 0.0), 40.0 * polish * polish) * polish * polish * max(dot(normal, sun), 0.0) * (1.0 - color_override.a);
    float from_behind = max(dot(normal, normalize(vec3(-sun.xy, 0.35))), 0.0);
    vec3 color = albedo * (light_on(normal, albedo, visibility) + bloom_light + backlight * from_behind * visibility.x);
    color += sunlight * visibility.y * gloss * 0.2 + (0.1 * skylight + 0.4 * backlight * from_behind) * edge * edge * visibility.x;
#ifdef METAL
    bool reflects = fragment.is_solid && is_metal(surface) && color_override.a == 0.0;
    vec3 reflected = metal(fragment, albedo, view, roughness, visibility.x, visibility.y, reflects) + 0.5 * albedo * bloom_light;
    if (reflects) color = reflected;
#endif
#ifdef BLOOM
    // Brightest where it faces the eye and is unoccluded, so that a glowing mass keeps its form.
    if (surface.a > 0.75) color = 0.2 * color + glow_of(surface) * (0.22 + 0.78 * facing * facing) * (0.2 + 0.9 * visibility.x);
#endif
    return color;
}

#ifdef LAYERS
#include "layers.glsl"
#endif

// The ground and the sky, premultiplied.
vec4 backdrop(Fragment fragment, vec3 shadow, vec3 bloom_light) {
    vec3 lit = ground * (light_on(UP, ground, vec2(1.0)) * shadow + 3.0 * bloom_light);
    float lines = grid_at(fragment.picture_uv);
#ifdef BACKGROUND
    vec4 color = shows_ground > 0.0 ? vec4(lit, 1.0) : vec4(0.0, 0.0, 0.0, darkness_of(shadow, fragment.picture_uv));
    return with_grid(color, lines) * (1.0 - haze_at(fragment.depth));
#else
    return mix(with_grid(vec4(lit, 1.0), lines), vec4(sky_at(fragment.picture_uv), 1.0), haze_at(fragment.depth));
#endif
}

vec4 shaded(ivec2 pixel, mat4 occlusion) {
    Fragment fragment = fragment_at(pixel);
    vec2 visibility = fragment.depth < SKY_DEPTH ? visibility_at(fragment, occlusion) : vec2(1.0);
    vec3 bloom_light = vec3(0.0);
#ifdef BLOOM
    bloom_light = bloom * textureLod(blurred_emission, fragment.picture_uv, 0.0).rgb;
#endif
    vec3 shadow = (light_on(UP, ground, visibility) + 1e-6) / (light_on(UP, ground, vec2(1.0)) + 1e-6);
    vec4 color = backdrop(fragment, shadow, bloom_light);
#ifdef GROUND_OVERLAYS
    color = with_overlay(color, textureLod(ground_overlays, (vec2(pixel) + 0.5) / tile.zw, 0.0), shadow);
#endif
    vec3 view = -normalize(ray_through(fragment.picture_uv));
    if (fragment.is_solid) color = vec4(solid_color(fragment, view, texelFetch(colors, pixel, 0), visibility, 3.0 * bloom_light), 1.0);
#ifdef LAYERS
    color = with_layers(color, fragment, pixel);
#endif
    return developed(color, bloom_light * (fragment.is_solid ? 0.4 : 1.0), fragment.picture_uv);
}

#ifdef MERGED
// Whether the samples from this one on show only ground or only sky, so that one of them can stand for all.
bool is_plain(ivec2 first) {
    float nearest = 1.0, covered = 0.0;
    for (int index = 0; index < MERGED * MERGED; index++) {
        ivec2 pixel = first + ivec2(index % MERGED, index / MERGED);
        nearest = min(nearest, texelFetch(depths, pixel, 0).r);
#ifdef TRANSLUCENT
        nearest = min(nearest, texelFetch(translucent_depths, pixel, 0).r);
#endif
#ifdef MIRRORS
        nearest = min(nearest, texelFetch(mirrored_depths, ivec2(int(tile.z) - 1 - pixel.x, pixel.y), 0).r);
#endif
#ifdef GROUND_OVERLAYS
        covered += texelFetch(ground_overlays, pixel, 0).a;
#endif
    }
    bool is_sky_below = ground_depth(picture_uv_of(vec2(first))) >= SKY_DEPTH;
    bool is_sky_above = ground_depth(picture_uv_of(vec2(first + MERGED))) >= SKY_DEPTH;
    return nearest >= 1.0 && covered == 0.0 && is_sky_below == is_sky_above;
}

// The mean of MERGED samples a side. They are still premultiplied, so a transparent background leaves no fringe.
void main() {
    ivec2 first = MERGED * ivec2(gl_FragCoord.xy);
    float count = is_plain(first) ? 1.0 : float(MERGED * MERGED), index = 0.0;
    vec4 total = vec4(0.0);
    mat4 occlusion = occlusion_round(first);
    do {
        float row = floor((index + 0.5) / float(MERGED));
        total += clamp(shaded(first + ivec2(index - row * float(MERGED), row), occlusion), 0.0, 1.0);
    } while (++index < count);
    result = total / count;
}
#else
void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    result = shaded(pixel, occlusion_round(pixel));
}
#endif
