// A small solid as a square that covers as much as the solid does on average.

#include "instance.glsl"

uniform float breadth, magnification;

in vec4 p3d_Vertex;  // all zero, but Panda3D needs one attribute
flat out vec4 color;

void main() {
    vec3 size = texelFetch(instances, 4 * gl_VertexID + 2).xyz;
    color = surface_of(gl_VertexID);
    gl_Position = if_drawn(to_screen * vec4(texelFetch(instances, 4 * gl_VertexID).xyz + p3d_Vertex.xyz, 1.0));
    float pixels = breadth * sqrt(dot(size, size.yzx) / 3.0) * magnification / gl_Position.w;
    // No point is smaller than a pixel, so smaller solids are drawn with a probability equal to their area.
    if (pixels * pixels < fract(float(gl_VertexID) * 0.618034)) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    gl_PointSize = clamp(pixels, 1.0, 64.0);
}
