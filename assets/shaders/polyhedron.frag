in vec3 normal;
flat in vec3 color;

layout(location = 0) out vec4 surface_color;
layout(location = 1) out vec4 surface_normal;

void main() {
    surface_color = vec4(color, 1.0);
    surface_normal = vec4(normal, 0.0);
}
