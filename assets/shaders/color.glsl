// Colour spaces, and the light that things give off.

uniform float glow, scent_glow;

float peak_of(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

vec3 to_linear(vec3 color) {
    return color * (color * (color * 0.30531 + 0.68217) + 0.01252);
}

vec3 to_srgb(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}

// Dark colours are lifted, since nothing glows darkly.
vec3 glow_of(vec4 surface) {
    vec3 color = to_linear(surface.rgb);
    return surface.a > 0.75 ? glow * color * inversesqrt(peak_of(color) + 0.01) : vec3(0.0);
}

// Stains are premultiplied.
vec3 color_of_stain(vec4 stain) {
    return to_linear(stain.rgb / max(stain.a, 1e-4));
}

vec3 glow_of_stain(vec4 stain) {
    vec3 color = color_of_stain(stain);
    return scent_glow * color / (peak_of(color) + 0.01) * stain.a * sqrt(stain.a) * (0.55 + 0.45 * stain.a);
}
