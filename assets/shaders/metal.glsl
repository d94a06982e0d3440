// Reflections on metal: screen-space ones of nearby solids, over a procedural environment map.

#include "environment.glsl"

const int REFLECTION_STEPS = 14;

// The colour of the first solid of the picture along a ray, with a confidence in alpha.
vec4 screen_space_reflection(vec3 start, vec3 direction, float reach, int steps) {
    vec4 found = vec4(0.0);
    for (int index = 1; index <= steps && found.a == 0.0; index++) {
        float along = float(index) / float(REFLECTION_STEPS);
        vec3 offset = start + direction * reach * along * along - view_origin;
        float depth = dot(offset, view_ahead);
        vec2 across = vec2(dot(offset, view_right) / dot(view_right, view_right), dot(offset, view_up) / dot(view_up, view_up));
        vec2 picture_uv = 0.5 + 0.5 * across / max(perspective_scale(depth), 1e-3 * focus);
        float behind = depth - solid_depth(textureLod(whole_depths, picture_uv, 0.0).r);
#if defined(LAYERS) && defined(GROUND_OVERLAYS)
        vec3 normal = -direction;  // a 17th texture is more than a Mac allows
#else
        vec3 normal = textureLod(whole_normals, picture_uv, 0.0).xyz;
#endif
        if (behind > 0.0 && behind < reach * (0.02 + 0.25 * along) && dot(normal, direction) < -0.05) {
            vec4 surface = textureLod(whole_colors, picture_uv, 0.0);
            vec3 light = 0.45 * skylight + 0.5 * sunlight * max(dot(normal, sun), 0.0);
            found = vec4(to_linear(surface.rgb) * light + glow_of(surface), 1.01 - along * along);
        }
    }
    return found;
}

vec3 metal(Fragment fragment, vec3 albedo, vec3 view, float roughness, float sky_visibility, float sun_visibility, bool is_metal) {
    float blur = roughness / 0.3, spread = blur * blur + 0.01;
    vec3 direction = reflect(-view, fragment.normal);
    vec3 incoming = environment(direction, blur) * mix(0.12, 1.0, sky_visibility);
#ifndef DRAFT
    float reach = 0.2 * length(view_up) * perspective_scale(fragment.depth);
    vec4 neighbour = screen_space_reflection(fragment.position + 0.01 * reach * fragment.normal, direction, reach, is_metal ? REFLECTION_STEPS : 0);
    incoming = mix(incoming, neighbour.rgb, 0.75 * neighbour.a / max(spread, 1.0));
#endif
    float toward = max(dot(direction, sun), 0.0);
    incoming += sunlight * sun_visibility * (7.0 / max(spread, 0.5) * smoothstep(1.0 - 0.045 * spread, 1.0 - 0.015 * spread, toward) + 1.1 * min(blur, 1.0) * pow(toward, 6.0));
#ifdef LAYERS
    for (int light = 1; light < int(light_count); light++) {
        float aligned = max(dot(direction, light_directions[light].xyz), 0.0);
        incoming += light_colors[light].rgb * sky_visibility * (3.0 / max(spread, 0.5) * pow(aligned, 25.0 / spread) + 0.5 * pow(aligned, 4.0));
    }
#endif
    vec3 tint = tint_of(albedo);
    float grazing = pow(1.0 - clamp(dot(fragment.normal, view), 0.0, 1.0), 5.0);
    return mix(tint, vec3(1.0), 0.03 + 0.6 * grazing) * incoming + 0.1 * tint * sunlight * sun_visibility * max(dot(fragment.normal, sun), 0.0);
}
