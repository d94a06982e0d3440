// What metal mirrors: its neighbours, the ground, and a studio of bright panels and dark gaps.

const int MIRROR_STEPS = 14;

float panel(vec3 direction, vec3 middle, float from, float to) {
    return smoothstep(from, to, dot(direction, normalize(middle)));
}

vec3 surroundings(vec3 direction) {
    vec3 level = cross(sun_right, UP);  // toward the sun
    float round_about = atan(dot(direction, sun_right), dot(direction, level) + 1e-6);
    // Upright bands give flat faces something to show, whichever way they point.
    float bands = smoothstep(-0.5, 0.7, sin(3.0 * round_about + 1.0 + 2.0 * direction.z));
    vec3 ambient = skylight + 0.25 * sunlight;
    vec3 above = ambient * mix(mix(0.12, 1.7, bands), 0.75, smoothstep(0.35, 0.95, direction.z));
    vec3 below = (bounce + 0.1 * sunlight) * mix(0.06, mix(0.35, 1.15, bands), smoothstep(0.0, 0.55, -direction.z));
    vec3 color = mix(below, above, smoothstep(-0.04, 0.04, direction.z));
    return color + 9.0 * backlight * panel(direction, 0.5 * UP - level + 0.4 * sun_right, 0.86, 0.92);
}

// The colour of the first solid of the picture along a ray, with how sure that is in alpha.
vec4 mirrored_solid(vec3 start, vec3 direction, float reach, int steps) {
    vec4 found = vec4(0.0);
    for (int index = 1; index <= steps && found.a == 0.0; index++) {
        float along = float(index) / float(MIRROR_STEPS);
        vec3 offset = start + direction * reach * along * along - view_origin;
        float depth = dot(offset, view_ahead);
        vec2 across = vec2(dot(offset, view_right) / dot(view_right, view_right), dot(offset, view_up) / dot(view_up, view_up));
        vec2 spot = 0.5 + 0.5 * across / max(remoteness(depth), 1e-3 * focus);
        float behind = depth - solid_depth(textureLod(whole_depths, spot, 0.0).r);
        vec3 normal = textureLod(whole_normals, spot, 0.0).xyz;
        if (behind > 0.0 && behind < reach * (0.02 + 0.25 * along) && dot(normal, direction) < -0.05) {
            vec4 surface = textureLod(whole_colors, spot, 0.0);
            vec3 light = 0.45 * skylight + 0.5 * sunlight * max(dot(normal, sun), 0.0);
            found = vec4(to_linear(surface.rgb) * light + glow_of(surface), 1.01 - along * along);
        }
    }
    return found;
}

vec3 metal(Sight sight, vec3 albedo, vec3 view, float open, float sunny, bool is_metal) {
    vec3 direction = reflect(-view, sight.normal);
    vec3 seen = surroundings(direction) * mix(0.12, 1.0, open);
#ifndef DRAFT
    float reach = 0.2 * length(view_up) * remoteness(sight.depth);
    vec4 neighbour = mirrored_solid(sight.position + 0.01 * reach * sight.normal, direction, reach, is_metal ? MIRROR_STEPS : 0);
    seen = mix(seen, neighbour.rgb, 0.75 * neighbour.a);
#endif
    float toward = max(dot(direction, sun), 0.0);
    seen += sunlight * sunny * (7.0 * smoothstep(0.955, 0.985, toward) + 1.1 * pow(toward, 6.0));
    // Real metals are bright; a dark colour is taken as a tint.
    vec3 tint = albedo * pow(peak_of(albedo) + 0.01, -0.4);
    float grazing = pow(1.0 - clamp(dot(sight.normal, view), 0.0, 1.0), 5.0);
    return mix(tint, vec3(1.0), 0.03 + 0.6 * grazing) * seen + 0.1 * tint * sunlight * sunny * max(dot(sight.normal, sun), 0.0);
}
