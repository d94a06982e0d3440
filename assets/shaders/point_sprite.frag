// Gives a point sprite the normals of a sphere.

flat in vec4 color;
flat in float opacity;

layout(location = 0) out vec4 surface_color;
layout(location = 1) out vec4 surface_normal;

void main() {
    mat3 axes = transpose(mat3(to_screen));
    vec3 right = normalize(axes[0]), up = normalize(axes[1]);
    vec2 across = 2.0 * gl_PointCoord - 1.0;
    surface_color = color;
    surface_normal = vec4(right * across.x - up * across.y + 0.8 * cross(right, up), opacity);
}
