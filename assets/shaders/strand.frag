// Traces a round cone inside the box that is drawn.

in vec3 position;
flat in vec4 start_ball, end_ball, start_color, end_color, start_tangent, end_tangent;
flat in float opacity;

layout(location = 0) out vec4 surface_color;
layout(location = 1) out vec4 surface_normal;

#include "round_cone.glsl"

void main() {
    vec3 to_eye = normalize(eye.xyz - position * eye.w);
    Seen start = seen(start_ball - vec4(position, 0.0), to_eye), change = seen(end_ball - start_ball, to_eye);
    vec2 hit = hit_on_cone(start, change);
    if (hit.x <= MISS) discard;
    vec4 on_screen = to_screen * vec4(position + to_eye * hit.x, 1.0);
    if (on_screen.z < -on_screen.w) discard;
    gl_FragDepth = 0.5 + 0.5 * on_screen.z / on_screen.w;
    float along = hit.y;
    vec3 normal = normalize(to_eye * (hit.x - start.height - change.height * along) - start.aside - change.aside * along);
    surface_color = mix(start_color, end_color, along);
    surface_normal = vec4(smoothed(normal, mix(start_tangent, end_tangent, along)), opacity);
}
