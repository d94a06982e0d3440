in vec4 p3d_Vertex;
out vec2 uv;

void main() {
    uv = 0.5 + 0.5 * p3d_Vertex.xy;
    gl_Position = vec4(p3d_Vertex.xy, 0.0, 1.0);
}
