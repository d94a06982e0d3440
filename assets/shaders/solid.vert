#include "instance.glsl"

uniform int skipped;  // solids at the start of the batch, which another call draws

in vec4 p3d_Vertex;
in vec3 p3d_Normal;

out vec3 position;
out vec3 normal;
flat out vec3 center;
flat out vec4 orientation;
flat out vec3 size;
flat out vec4 color;

void main() {
    int instance = skipped + gl_InstanceID;
    center = texelFetch(instances, 4 * instance).xyz;
    orientation = texelFetch(instances, 4 * instance + 1);
    size = max(texelFetch(instances, 4 * instance + 2).xyz, 1e-6);
    color = surface_of(instance);
    position = center + rotate(orientation, p3d_Vertex.xyz * size);
    normal = normalize(rotate(orientation, p3d_Normal / size) + 1e-20);
    gl_Position = if_drawn(to_screen * vec4(position, 1.0));
}
