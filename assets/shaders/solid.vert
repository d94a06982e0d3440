#include "instance.glsl"

uniform int skipped;  // solids at the start of the batch, which another call draws

in vec4 p3d_Vertex;
in vec3 p3d_Normal;

out vec3 normal;
out vec3 own_position, own_to_eye;  // in the space of the unit shape
out vec4 depths_on_ray;  // z and w on the screen, and how they change along `own_to_eye`
flat out vec4 orientation;
flat out vec3 size;
flat out vec4 color;

void main() {
    int instance = skipped + gl_InstanceID;
    vec3 center = texelFetch(instances, 4 * instance).xyz;
    orientation = texelFetch(instances, 4 * instance + 1);
    size = max(texelFetch(instances, 4 * instance + 2).xyz, 1e-6);
    color = surface_of(instance);
    vec3 position = center + rotate(orientation, p3d_Vertex.xyz * size);
    normal = normalize(rotate(orientation, p3d_Normal / size) + 1e-20);
    vec3 to_eye = eye.xyz - position * eye.w;
    vec4 on_screen = to_screen * vec4(position, 1.0);
    own_position = p3d_Vertex.xyz;
    own_to_eye = rotate(vec4(-orientation.xyz, orientation.w), to_eye) / size;
    depths_on_ray = vec4(on_screen.zw, (to_screen * vec4(to_eye, 0.0)).zw);
    gl_Position = if_drawn(on_screen);
}
