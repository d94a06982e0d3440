uniform vec2 screen;

in vec4 p3d_Vertex;  // position in pixels, then texture coordinates
in vec4 p3d_Color;
out vec2 uv;
out vec4 tint;

void main() {
    uv = p3d_Vertex.zw;
    tint = p3d_Color;
    gl_Position = vec4((2.0 * p3d_Vertex.xy / screen - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
