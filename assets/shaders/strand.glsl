// The segments of one batch of strands.

#include "material.glsl"

uniform samplerBuffer instances;  // six texels each, in pairs for its ends: centre and radius, colour, tangent and lean
uniform vec2 material;  // its surface's alpha, and its opacity

flat out vec4 start_ball, end_ball, start_color, end_color;

void load_segment(int segment) {
    start_ball = texelFetch(instances, 6 * segment);
    end_ball = texelFetch(instances, 6 * segment + 1);
    start_color = vec4(texelFetch(instances, 6 * segment + 2).rgb, material.x);
    end_color = vec4(texelFetch(instances, 6 * segment + 3).rgb, material.x);
    opacity = material.y;
}

vec3 any_across(vec3 direction) {
    return normalize(cross(direction, abs(direction.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
}
