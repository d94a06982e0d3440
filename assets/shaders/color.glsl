// Colour spaces, what material.glsl says of a surface, and emitted light.

uniform float glow, scent_glow;

float peak_of(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

float brightness_of(vec3 color) {
    return (color.r + color.g + color.b) / 3.0;
}

vec3 to_linear(vec3 color) {
    return color * (color * (color * 0.30531 + 0.68217) + 0.01252);
}

vec3 to_srgb(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}

bool is_metal(vec4 surface) {
    return abs(surface.a - 0.5) < 0.25;
}

float roughness_of(vec4 surface) {
    return max(mod(surface.a + 0.01, 0.38) - 0.01, 0.005) / 0.24;
}

// A translucent surface hides more where it is seen at a slant, as a thin shell does.
float cover_of(float opacity, float facing) {
    return 1.0 - pow(max(1.0 - opacity, 0.0), inversesqrt(max(abs(facing), 0.05)));
}

// Dark colours are brightened, so that every glowing material visibly glows.
vec3 glow_of(vec4 surface) {
    vec3 color = to_linear(surface.rgb);
    return surface.a > 0.75 ? glow * color * inversesqrt(peak_of(color) + 0.01) : vec3(0.0);
}

// Ground overlays have premultiplied alpha.
vec3 color_of_overlay(vec4 overlay) {
    return to_linear(overlay.rgb / max(overlay.a, 1e-4));
}

vec3 glow_of_overlay(vec4 overlay) {
    vec3 color = color_of_overlay(overlay);
    return scent_glow * color / (peak_of(color) + 0.01) * overlay.a * sqrt(overlay.a) * (0.55 + 0.45 * overlay.a);
}
