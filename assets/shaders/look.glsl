// The look: its lights, sky and fog, and the way from light to a pixel.

uniform vec3 sunlight, skylight, bounce, backlight, ground, horizon, zenith;
uniform vec4 color_override;
uniform vec4 background_top, background_bottom;  // sRGB; all 0 in a transparent picture
uniform mat4 light_directions, light_colors;  // a column for each, the sun first; w is the tangent of its radius
uniform float light_count, shows_ground, mirrors, exposure, fog, bloom, vignette, samples;

const float MIRROR = 0.35;  // the share of the light that a mirroring ground reflects
const float DARKEST_ALBEDO = 0.03;  // added before light is divided by an albedo
const float LEAST_LIGHT = 1e-3;  // on the ground, so that a share of it has a meaning in the dark

vec3 albedo_of(vec4 surface) {
    return mix(to_linear(surface.rgb), color_override.rgb, color_override.a);
}

// Real metals are bright; a dark colour is taken as a tint.
vec3 tint_of(vec3 albedo) {
    return albedo * pow(peak_of(albedo) + 0.01, -0.4);
}

vec3 open_ground_light() {
    vec3 total = skylight + LEAST_LIGHT;
    for (int light = 0; light < 4; light++) total += light_colors[light].rgb * max(light_directions[light].z, 0.0);
    return total;
}

vec4 with_grid(vec4 color, float lines) {
    return mix(color, vec4(0.2, 0.2, 0.2, 1.0), 0.2 * lines * min(1.0, 0.15 + 2.0 * ground.g));
}

vec3 sky_at(vec2 picture_uv) {
    vec3 ray = normalize(view_ahead + view_offset(picture_uv));
    float height = has_ground > 0.0 ? max(ray.z, 0.0) : abs(ray.z);
    return mix(horizon, zenith, 1.0 - exp(-height * (2.0 + 0.12 / peak_of(zenith))));
}

// How far the ground has faded into the horizon.
float haze_at(float depth) {
    return 1.0 - smoothstep(0.0, 1.0, 1.5 * max(focus, view_origin.z) / max(depth, 1e-3 * focus));
}

// The share of the light that gets through the fog, which begins in front of what fills the frame.
float clearness_at(float depth) {
    return pow(1.0 - fog, clamp(1.0 + (depth - focus) / (1.2 * focus * length(view_up)), 0.0, 1e3));
}

// How much a shadow darkens what is behind the picture. In a transparent one, it fades out before the frame cuts it off.
float darkness_of(vec3 shadow, vec2 picture_uv) {
    vec2 inside = max(smoothstep(0.0, 0.07, 0.5 - abs(picture_uv - 0.5)), background_top.a);
    return max(0.99 - to_srgb(shadow).g, 0.0) * inside.x * inside.y;
}

// The ground with a scent on it, both premultiplied.
vec4 with_overlay(vec4 color, vec4 overlay, vec3 shadow) {
    vec3 hue = mix(color_of_overlay(overlay), color_override.rgb * 0.12, color_override.a) * shadow * (scent_glow > 0.0 ? 0.06 : 1.0);
    return color * (1.0 - overlay.a) + vec4(hue * overlay.a + glow_of_overlay(overlay), overlay.a);
}

vec4 with_volume(vec4 color, vec4 volume) {
    return color * (1.0 - volume.a) + vec4(color_of_overlay(volume) * max(scent_glow, 0.9), 1.0) * volume.a;
}

// Leaves colours as they are up to a knee, and above it rolls them off toward white without changing hue.
vec3 tone_mapped(vec3 color) {
    const float KNEE = 0.7;
    float peak = max(peak_of(color), KNEE);
    float mapped = 1.0 - (1.0 - KNEE) * exp((KNEE - peak) / (1.0 - KNEE)), excess = peak - mapped;
    return mix(color * mapped / peak, vec3(mapped), 1.0 - 1.0 / (1.0 + excess * (0.04 + 0.05 * excess)));
}

// From premultiplied light to a premultiplied pixel.
vec4 developed(vec4 color, vec3 glare, vec2 picture_uv) {
    vec2 from_middle = picture_uv - 0.5;
    color.rgb = (color.rgb + glare) * exposure * (1.0 - vignette * dot(from_middle, from_middle));
    // Dither is equal for all samples of a pixel, or averaging would undo it. Integers keep it exact in a large picture.
    uvec2 merged = uvec2(max(picture_uv * picture_size, 0.0) / samples);
    float dither = (float((merged.x * 49471u + merged.y * 37345u) & 65535u) / 65536.0 - 0.5) / 255.0;
#ifdef BACKGROUND
    color.a += (1.0 - color.a) * min(2.0 * peak_of(glare), 1.0);
    vec4 behind = mix(background_bottom, background_top, picture_uv.y);
    behind.rgb += background_top == background_bottom ? 0.0 : dither;
    return mix(behind, vec4(to_srgb(tone_mapped(color.rgb / max(color.a, 1e-4))) + dither * behind.a, 1.0), color.a);
#else
    return vec4(to_srgb(tone_mapped(color.rgb)) + dither, 1.0);
#endif
}
