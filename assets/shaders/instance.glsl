// The solids of one batch.

#include "material.glsl"

uniform samplerBuffer instances;  // four texels each: centre, orientation, size, colour and template
uniform samplerBuffer materials;  // one for each template: its surface's alpha, and its opacity

// Also sets `opacity`.
vec4 surface_of(int instance) {
    vec4 texel = texelFetch(instances, 4 * instance + 3);
    vec2 material = texelFetch(materials, clamp(int(texel.a), 0, textureSize(materials) - 1)).xy;
    opacity = material.y;
    return vec4(texel.rgb, material.x);
}
