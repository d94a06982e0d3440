// What only some pictures have: reflections in the ground, fog, translucent solids and scents that fill a volume.

uniform sampler2D mirrored_depths, mirrored_normals, mirrored_colors;
uniform sampler2D translucent_depths, translucent_normals, translucent_colors, volumes;
uniform float has_volumes;

vec4 fogged(vec4 color, vec2 picture_uv, float depth) {
#ifdef BACKGROUND
    return color * clearness_at(depth);
#else
    return mix(vec4(sky_at(picture_uv), 1.0), color, clearness_at(depth));
#endif
}

// The solids of these layers have no occlusion of their own, and hard shadows.
vec3 layer_color(Fragment solid, vec3 view, vec4 surface) {
    return solid_color(solid, view, surface, vec2(0.72, hard_sun_visibility(solid.position, solid.normal)), vec3(0.0));
}

vec4 with_layers(vec4 color, Fragment fragment, ivec2 pixel) {
    vec2 picture_uv = fragment.picture_uv;
    vec3 view = -normalize(ray_through(picture_uv));
#ifdef MIRRORS
    if (has_ground > 0.0) {
        const vec3 FLIP = vec3(1.0, 1.0, -1.0);
        ivec2 there = ivec2(int(tile.z) - 1 - pixel.x, pixel.y);
        float depth = solid_depth(texelFetch(mirrored_depths, there, 0).r);
        vec3 position = position_at(picture_uv, min(depth, 1e4 * focus)) * FLIP;
        Fragment solid = Fragment(picture_uv, depth, true, position, normalize(texelFetch(mirrored_normals, there, 0).xyz + 1e-9));
        vec4 reflected = vec4(layer_color(solid, view * FLIP, texelFetch(mirrored_colors, there, 0)), 1.0);
        if (!fragment.is_solid && depth < SKY_DEPTH && depth > fragment.depth) color = mix(color, reflected, MIRROR * (1.0 - haze_at(fragment.depth)));
    }
#endif
    if (fragment.depth < SKY_DEPTH) color = fogged(color, picture_uv, fragment.depth);
#ifdef TRANSLUCENT
    float depth = solid_depth(texelFetch(translucent_depths, pixel, 0).r);
    if (depth < fragment.depth) {
        vec4 normal = texelFetch(translucent_normals, pixel, 0);
        Fragment solid = Fragment(picture_uv, depth, true, position_at(picture_uv, min(depth, 1e4 * focus)), normalize(normal.xyz + 1e-9));
        vec4 lit = fogged(vec4(layer_color(solid, view, texelFetch(translucent_colors, pixel, 0)), 1.0), picture_uv, depth);
        color = mix(color, lit, cover_of(normal.a, dot(solid.normal, view)));
    }
#endif
    return has_volumes > 0.0 ? with_volume(color, textureLod(volumes, (vec2(pixel) + 0.5) / tile.zw, 0.0)) : color;
}
