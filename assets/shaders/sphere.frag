// Traces the ellipsoid inside the cube that is drawn.

in vec3 own_position, own_to_eye;
in vec4 depths_on_ray;
flat in vec4 orientation;
flat in vec3 size;
flat in vec4 color;
flat in float opacity;

layout(location = 0) out vec4 surface_color;
layout(location = 1) out vec4 surface_normal;

void main() {
    float per_length = inversesqrt(dot(own_to_eye, own_to_eye));
    vec3 to_eye = own_to_eye * per_length;
    float past = dot(own_position, to_eye);
    vec3 closest = own_position - to_eye * past;
    float inside = 0.25 - dot(closest, closest);
    if (inside < 0.0) discard;
    vec3 hit = closest + to_eye * sqrt(inside);
    vec2 depth = depths_on_ray.xy + depths_on_ray.zw * (sqrt(inside) - past) * per_length;
    if (depth.x < -depth.y) discard;
    gl_FragDepth = 0.5 + 0.5 * depth.x / depth.y;
    surface_color = color;
    surface_normal = vec4(normalize(rotate(orientation, hit / size)), opacity);
}
