// The mean over one repeat of ambient_occlusion.frag's pattern, without mixing across an edge.

#include "view.glsl"

uniform sampler2D noisy_occlusion;

out vec4 ambient_occlusion;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy), last = textureSize(noisy_occlusion, 0) - 1;
    vec2 own = texelFetch(noisy_occlusion, pixel, 0).zw;
    vec3 total = vec3(0.0);
    for (int index = 0; index < 16; index++) {
        vec4 other = texelFetch(noisy_occlusion, clamp(pixel + ivec2(index & 3, index >> 2) - 2, ivec2(0), last), 0);
        total += vec3(other.xy, 1.0) * bilateral_weight(own, other.zw);
    }
    ambient_occlusion = vec4(total.xy / total.z, own);
}
