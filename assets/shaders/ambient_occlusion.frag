// Ambient occlusion (x) and the sun's soft shadow (y), at half size; 1 is unoccluded. The pattern of samples repeats
// every four pixels, and bilateral_blur.frag averages over one repeat.

#include "view.glsl"
#include "sun.glsl"

const int SKY_COLUMNS = 8, SKY_ROWS = 4, SKY_MAPS = SKY_COLUMNS * SKY_ROWS;
// The ground needs fewer samples, since it has no edges to keep the blur from averaging over the whole pattern.
const float NEARBY_SAMPLES = 10.0, GROUND_NEARBY_SAMPLES = 3.0;
const float SEARCH_SAMPLES = 8.0, SUN_SAMPLES = 10.0, OPEN_SUN_SAMPLES = 2.0;  // the last where the search found no caster
const float NEARBY = 0.045;  // of the picture's shorter side
const float WIDEST_SUN = 0.12;  // a wider one would need more samples
const mat2 GOLDEN_ROTATION = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));

uniform sampler2D sky_depths;
uniform float has_sky, sun_width;

out vec4 ambient_occlusion;

// The loops test at their ends, since a software driver would otherwise run each once more with no pixels left.

vec2 heading(float angle) {
    return vec2(cos(angle), sin(angle));
}

// Screen-space ambient occlusion (SSAO), for crevices too fine for the sky's shadow maps.
float screen_space_visibility(Fragment fragment, vec2 direction, float phase) {
    vec2 pixels = vec2(textureSize(whole_depths, 0));
    vec2 reach = NEARBY * min(picture_size.x, picture_size.y) / picture_size;
    float radius = 2.0 * reach.y * length(view_up) * perspective_scale(fragment.depth), hidden = 0.0;
    float stride = 1.0 / (fragment.is_solid ? NEARBY_SAMPLES : GROUND_NEARBY_SAMPLES), along = phase * stride;
    do {
        vec2 there = clamp(fragment.picture_uv + direction * reach * (0.03 + along * along), 0.0, 0.99999);
        there = (floor(there * pixels + 0.01) + 0.5) / pixels;
        float depth = min(solid_depth(textureLod(whole_depths, there, 0.0).r), ground_depth(there));
        vec3 offset = position_at(there, min(depth, fragment.depth + 9.0 * radius)) - fragment.position;
        float gap = length(offset) + 0.004 * radius;
        hidden += max(dot(offset, fragment.normal) / gap - 0.1, 0.0) * (1.0 - smoothstep(0.3, 1.6, gap / radius));
        direction = GOLDEN_ROTATION * direction;
    } while ((along += stride) < 1.0);
    return exp(-(has_sky > 0.0 ? 1.7 : 3.0) * hidden * stride);
}

// On the ground, pixels take turns with the even and the odd maps, like a chessboard. The eight of each kind spread over a disc.
float sky_visibility(Fragment fragment, ivec2 pixel) {
    float stride = fragment.is_solid ? 1.0 : 2.0, map = mod(float(pixel.x + pixel.y), stride) + 0.5;
    float order = float((pixel.y & 1) + (pixel.x & 2) + 2 * (pixel.y & 2));
    float phase = (order + 0.5) / 8.0;
    vec2 direction = heading(order * GOLDEN_ANGLE), right = heading((map - 0.5) * GOLDEN_ANGLE), turn = heading(stride * GOLDEN_ANGLE);
    float texel = float(SKY_ROWS) / float(textureSize(sky_depths, 0).y);
    vec3 point = (fragment.position - bounding_sphere.xyz) * 0.5 / bounding_sphere.w + (fragment.is_solid ? 2.0 * texel : 0.0) * fragment.normal;
    // The ground is not in the maps, so its samples can spread farther, which blends the maps' separate shadows.
    float spread = sqrt(phase) * (fragment.is_solid ? 1.2 * texel : 0.012 + 0.16 * length(point.xy));
    float seen = 0.0, total = 0.0;
    // The axes are those of shadow_maps.py. A software driver computes them far faster than it reads an array.
    do {
        float high = map / float(SKY_MAPS), level = sqrt(1.0 - high * high), row = floor(map / float(SKY_COLUMNS));
        vec3 up = vec3(-right.y * high, right.x * high, level), back = vec3(right.y * level, -right.x * level, high);
        vec2 there = vec2(dot(point.xy, right), dot(point, up)) + direction * spread;
        vec2 cell = vec2(map - row * float(SKY_COLUMNS), row + 0.5);
        float stored = textureLod(sky_depths, (cell + there) / vec2(SKY_COLUMNS, SKY_ROWS), 0.0).r;
        right = mat2(turn, -turn.y, turn.x) * right;
        bool is_open = stored >= min(0.5 - dot(point, back) - texel, 1.0) || dot(there, there) > 0.249;
        float weight = stride * max(dot(fragment.normal, back), 0.0);
        seen += is_open ? weight : 0.0;
        total += weight;
        direction = GOLDEN_ROTATION * direction;
    } while ((map += stride) < float(SKY_MAPS) * has_sky);
    // A surface that faces down is lit from the ground, which the maps do not cover.
    float below = 0.12 * float(SKY_MAPS) * (1.0 - fragment.normal.z) + 1e-4;
    float above = (seen + 0.3) / (total + 0.3);
    return has_sky > 0.0 ? (seen + below * mix(0.35, 1.0, above)) / (total + below) : 1.0;
}

// Percentage-closer soft shadows (PCSS): the penumbra widens with the distance from the caster.
float soft_sun_visibility(Fragment fragment, vec2 direction, float phase) {
    float texel = sun_texel();
    vec3 point = on_sun_map(fragment.position + (1.5 * fragment.normal + sun) * 2.0 * bounding_sphere.w * texel);
    vec3 normal = toward_sun(fragment.normal);
    vec2 slope = normal.xy / max(-normal.z, 0.15);
    float width = min(sun_width, WIDEST_SUN), widest = width * clamp(point.z, 0.2, 1.5) * 0.7, distance = 0.0, found = 0.0;
    float stride = 1.0 / SEARCH_SAMPLES, along = phase * stride;
    do {
        vec2 offset = direction * widest * along * sqrt(along);
        float blocker = sun_blocker(point + vec3(offset, dot(offset, slope)));
        // Only what lies in the sun's cone counts, and what is straight in front counts most.
        float weight = blocker * width > 0.7 * length(offset) ? 1.05 - along : 0.0;
        distance += blocker * weight;
        found += weight;
        direction = GOLDEN_ROTATION * direction;
    } while ((along += stride) < 1.0);
    float spread = texel + (found > 0.0 ? width * distance / found : 0.0), lit = 0.0;
    stride = 1.0 / (found > 0.0 ? SUN_SAMPLES : OPEN_SUN_SAMPLES);
    along = phase * stride;
    do {
        vec2 offset = direction * spread * sqrt(along);
        lit += sun_blocker(point + vec3(offset, dot(offset, slope))) > 0.0 ? 0.0 : 1.0;
        direction = GOLDEN_ROTATION * direction;
    } while ((along += stride) < 1.0);
    return lit * stride;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Fragment fragment = fragment_at(2 * pixel);
    int pattern_index = (pixel.x & 3) * 4 + (pixel.y & 3);
    float phase = (float(pattern_index * 7 & 15) + 0.5) / 16.0, angle = float(pattern_index * 7 & 15) * GOLDEN_ANGLE * 3.0;
    vec2 direction = heading(angle);
    ambient_occlusion = vec4(1.0, 1.0, edge_key(fragment));
    if (fragment.depth < SKY_DEPTH) {
        ambient_occlusion.xy = vec2(screen_space_visibility(fragment, direction, phase) * sky_visibility(fragment, pixel), soft_sun_visibility(fragment, direction, phase));
    }
}
