// A box round each segment.

#include "strand.glsl"

in vec4 p3d_Vertex;  // a corner of the unit cube

out vec3 position;
flat out vec4 start_tangent, end_tangent;

void main() {
    int segment = gl_VertexID / 8;
    load_segment(segment);
    start_tangent = texelFetch(instances, 6 * segment + 4);
    end_tangent = texelFetch(instances, 6 * segment + 5);
    vec3 span = end_ball.xyz - start_ball.xyz;
    float len = length(span);
    vec3 ahead = len > 0.0 ? span / len : vec3(0.0, 0.0, 1.0), across = any_across(ahead);
    float along = p3d_Vertex.z < 0.0 ? min(-start_ball.w, len - end_ball.w) : max(start_ball.w, len + end_ball.w);
    vec2 aside = 2.0 * p3d_Vertex.xy * max(start_ball.w, end_ball.w);
    position = start_ball.xyz + ahead * along + across * aside.x + cross(ahead, across) * aside.y;
    gl_Position = if_drawn(to_screen * vec4(position, 1.0));
}
