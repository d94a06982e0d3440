uniform vec4 corners;

in vec4 p3d_Vertex;
out vec2 uv;

void main() {
    uv = p3d_Vertex.xy;
    gl_Position = to_screen * vec4(mix(corners.xy, corners.zw, uv), 0.0, 1.0);
}
