// A thin segment of a strand as a flat strip that faces the eye.

#include "strand.glsl"

in vec4 p3d_Vertex;  // a corner of the unit square

out vec3 normal;
out vec4 color;

void main() {
    load_segment(gl_VertexID / 4);
    bool is_start = p3d_Vertex.y < 0.0;
    vec4 ball = is_start ? start_ball : end_ball;
    vec3 to_eye = normalize(eye.xyz - ball.xyz * eye.w), aside = cross(end_ball.xyz - start_ball.xyz, to_eye);
    aside = dot(aside, aside) > 0.0 ? normalize(aside) : any_across(to_eye);
    // It reaches a little past its ends, to cover the joints and so that it shows when it is seen end on.
    vec3 offset = 2.0 * p3d_Vertex.x * aside + 1.2 * p3d_Vertex.y * cross(to_eye, aside) + 0.8 * to_eye;
    normal = 2.0 * p3d_Vertex.x * aside + 0.6 * to_eye;
    color = is_start ? start_color : end_color;
    gl_Position = if_drawn(to_screen * vec4(ball.xyz + offset * ball.w, 1.0));
}
