// The solids of one batch.

uniform samplerBuffer instances;  // four texels each: centre, orientation, size, colour and template
uniform samplerBuffer materials;  // one for each template

// Its sRGB colour, and its material in alpha: 0 is matt, 0.5 metal and 1 glowing.
vec4 surface_of(int instance) {
    vec4 texel = texelFetch(instances, 4 * instance + 3);
    return vec4(texel.rgb, 0.5 * texelFetch(materials, clamp(int(texel.a), 0, textureSize(materials) - 1)).r);
}
