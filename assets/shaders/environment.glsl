// What polished things mirror where they mirror no solid: a sky with bright and dark bands.

float panel(vec3 direction, vec3 middle, float from, float to) {
    return smoothstep(from, to, dot(direction, normalize(middle)));
}

// `blur` widens its edges: 1 suits the usual metal.
vec3 environment(vec3 direction, float blur) {
    vec3 level = cross(sun_right, UP);  // toward the sun
    float azimuth = atan(dot(direction, sun_right), dot(direction, level) + 1e-6);
    // Vertical bands give flat faces a varied reflection, whichever way they point.
    float bands = smoothstep(0.1 - 0.6 * blur, 0.1 + 0.6 * blur, sin(3.0 * azimuth + 1.0 + 2.0 * direction.z));
    vec3 ambient = skylight + 0.25 * sunlight;
    vec3 above = ambient * mix(mix(0.12, 1.7, bands), 0.75, smoothstep(0.35, 0.95, direction.z));
    vec3 below = (bounce + 0.1 * sunlight) * mix(0.06, mix(0.35, 1.15, bands), smoothstep(0.0, 0.55, -direction.z));
    vec3 color = mix(below, above, smoothstep(-0.04, 0.04, direction.z / (blur * blur * blur)));
    return color + 9.0 * backlight * panel(direction, 0.5 * UP - level + 0.4 * sun_right, 0.86, 0.92);
}
