// Where things are in the picture. A `spot` runs from 0 to 1 over the whole picture, and `uv` over the tile being drawn.
// Textures named whole_ cover the whole picture, perhaps coarsely, and the others cover the tile.

uniform vec3 view_origin, view_right, view_up, view_ahead;
uniform float near, focus, has_ground;
uniform vec4 tile;  // its corner and size in pixels
uniform vec2 picture_size;
uniform sampler2D depths, normals, colors, stains, whole_depths, whole_normals, whole_colors, whole_stains;

const float NOTHING = 1e20;
const vec3 UP = vec3(0.0, 0.0, 1.0);

vec2 spot_of(vec2 pixel) {
    return (tile.xy + pixel) / picture_size;
}

vec3 aside(vec2 spot) {
    return view_right * (2.0 * spot.x - 1.0) + view_up * (2.0 * spot.y - 1.0);
}

// As long as one unit of depth.
vec3 ray_through(vec2 spot) {
    return view_ahead + aside(spot) * eye.w;
}

// What scales with distance in a picture with perspective.
float remoteness(float depth) {
    return eye.w > 0.0 ? depth : focus;
}

vec3 position_at(vec2 spot, float depth) {
    return view_origin + view_ahead * depth + aside(spot) * remoteness(depth);
}

// Seen exactly edge on, the ground is in front of all that is under it.
float ground_depth(vec2 spot) {
    float depth = position_at(spot, 0.0).z / max(-ray_through(spot).z, 1e-9);
    return has_ground > 0.0 && depth < 1e4 * focus ? max(depth, -1e4 * focus) : NOTHING;
}

float solid_depth(float stored) {
    if (stored >= 1.0) return NOTHING;
    return eye.w > 0.0 ? near / (1.0 - stored) : near + 2.0 * (focus - near) * stored;
}

struct Sight {
    vec2 spot;
    float depth;  // NOTHING for the sky
    bool is_solid;
    vec3 position, normal;
};

Sight sight_at(ivec2 pixel) {
    Sight sight;
    sight.spot = spot_of(vec2(pixel) + 0.5);
    float solid = solid_depth(texelFetch(depths, pixel, 0).r), ground = ground_depth(sight.spot);
    sight.is_solid = solid < ground;
    sight.depth = min(solid, ground);
    sight.position = position_at(sight.spot, min(sight.depth, 1e4 * focus));
    sight.normal = sight.is_solid ? normalize(texelFetch(normals, pixel, 0).xyz + 1e-9) : UP;
    return sight;
}

// Two numbers that are alike for neighbours on one surface, and fit in half floats.
vec2 signature(Sight sight) {
    return sight.is_solid ? vec2(sight.depth / focus, dot(sight.normal, vec3(0.37, 0.59, 0.72))) : vec2(0.0, 9.0);
}

float likeness(vec2 one, vec2 other) {
    vec2 gap = abs(one - other) * vec2(100.0 / (eye.w > 0.0 ? max(one.x, 1e-3) : 1.0), 3.0);
    float unlike = 1.0 + dot(gap, gap);
    return 1.0 / (unlike * unlike);
}
