// Traces the ellipsoid inside the cube that is drawn.

in vec3 position;
flat in vec3 center;
flat in vec4 orientation;
flat in vec3 size;
flat in vec4 color;
flat in float opacity;

layout(location = 0) out vec4 surface_color;
layout(location = 1) out vec4 surface_normal;

void main() {
    vec4 inverse_rotation = vec4(-orientation.xyz, orientation.w);
    vec3 origin = rotate(inverse_rotation, position - center) / size;
    vec3 to_eye = normalize(rotate(inverse_rotation, eye.xyz - position * eye.w) / size);
    vec3 closest = origin - to_eye * dot(origin, to_eye);
    float inside = 0.25 - dot(closest, closest);
    if (inside < 0.0) discard;
    vec3 hit = closest + to_eye * sqrt(inside);
    vec4 on_screen = to_screen * vec4(center + rotate(orientation, hit * size), 1.0);
    if (on_screen.z < -on_screen.w) discard;
    gl_FragDepth = 0.5 + 0.5 * on_screen.z / on_screen.w;
    surface_color = color;
    surface_normal = vec4(normalize(rotate(orientation, hit / size)), opacity);
}
