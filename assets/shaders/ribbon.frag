in vec3 normal;
in vec4 color;
flat in float opacity;

layout(location = 0) out vec4 surface_color;
layout(location = 1) out vec4 surface_normal;

void main() {
    surface_color = color;
    surface_normal = vec4(normal, opacity);
}
