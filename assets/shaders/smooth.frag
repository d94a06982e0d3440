// The mean over one repeat of shade.frag's pattern, without mixing across an edge.

#include "view.glsl"

uniform sampler2D rough_shade;

out vec4 shade;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(rough_shade, 0) - 1;
    vec2 own = texelFetch(rough_shade, pixel, 0).zw;
    vec3 total = vec3(0.0);
    for (int index = 0; index < 16; index++) {
        vec4 other = texelFetch(rough_shade, clamp(pixel + ivec2(index & 3, index >> 2) - 2, ivec2(0), last), 0);
        total += vec3(other.xy, 1.0) * likeness(own, other.zw);
    }
    shade = vec4(total.xy / total.z, own);
}
