// Reading the G-buffer. `picture_uv` runs from 0 to 1 over the whole picture, and `uv` over the tile being drawn.
// Textures named whole_ cover the whole picture, perhaps coarsely, and the others cover the tile.

uniform vec3 view_origin, view_right, view_up, view_ahead;
uniform float near, focus, has_ground;
uniform vec4 tile;  // its corner and size in pixels
uniform vec2 picture_size;
uniform sampler2D depths, normals, colors, ground_overlays, whole_depths, whole_normals, whole_colors, whole_ground_overlays;

const float SKY_DEPTH = 1e20;
const vec3 UP = vec3(0.0, 0.0, 1.0);

vec2 picture_uv_of(vec2 pixel) {
    return (tile.xy + pixel) / picture_size;
}

vec3 view_offset(vec2 picture_uv) {
    return view_right * (2.0 * picture_uv.x - 1.0) + view_up * (2.0 * picture_uv.y - 1.0);
}

// Not normalized: it advances by one unit of depth.
vec3 ray_through(vec2 picture_uv) {
    return view_ahead + view_offset(picture_uv) * eye.w;
}

// The factor by which the view has widened at this depth. It is constant for an orthographic camera.
float perspective_scale(float depth) {
    return eye.w > 0.0 ? depth : focus;
}

vec3 position_at(vec2 picture_uv, float depth) {
    return view_origin + view_ahead * depth + view_offset(picture_uv) * perspective_scale(depth);
}

// Seen exactly edge on, the ground is in front of all that is under it.
float ground_depth(vec2 picture_uv) {
    float depth = position_at(picture_uv, 0.0).z / max(-ray_through(picture_uv).z, 1e-9);
    return has_ground > 0.0 && depth < 1e4 * focus ? max(depth, -1e4 * focus) : SKY_DEPTH;
}

float solid_depth(float stored) {
    if (stored >= 1.0) return SKY_DEPTH;
    return eye.w > 0.0 ? near / (1.0 - stored) : near + 2.0 * (focus - near) * stored;
}

struct Fragment {
    vec2 picture_uv;
    float depth;  // SKY_DEPTH where there is no solid or ground
    bool is_solid;
    vec3 position, normal;
};

Fragment fragment_at(ivec2 pixel) {
    Fragment fragment;
    fragment.picture_uv = picture_uv_of(vec2(pixel) + 0.5);
    float solid = solid_depth(texelFetch(depths, pixel, 0).r), ground = ground_depth(fragment.picture_uv);
    fragment.is_solid = solid < ground;
    fragment.depth = min(solid, ground);
    fragment.position = position_at(fragment.picture_uv, min(fragment.depth, 1e4 * focus));
    fragment.normal = fragment.is_solid ? normalize(texelFetch(normals, pixel, 0).xyz + 1e-9) : UP;
    return fragment;
}

// Depth and normal as two half floats, which a bilateral filter compares to find edges.
vec2 edge_key(Fragment fragment) {
    return fragment.is_solid ? vec2(fragment.depth / focus, dot(fragment.normal, vec3(0.37, 0.59, 0.72))) : vec2(0.0, 9.0);
}

float bilateral_weight(vec2 one, vec2 other) {
    vec2 gap = abs(one - other) * vec2(100.0 / (eye.w > 0.0 ? max(one.x, 1e-3) : 1.0), 3.0);
    float unlike = 1.0 + dot(gap, gap);
    return 1.0 / (unlike * unlike);
}
