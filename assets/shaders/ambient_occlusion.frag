// Ambient occlusion (x) and the sun's soft shadow (y), at half size; 1 is unoccluded. The pattern of samples repeats
// every four pixels, and bilateral_blur.frag averages over one repeat.

#include "view.glsl"
#include "sun.glsl"

const int SKY_COLUMNS = 8, SKY_ROWS = 4, SKY_MAPS = SKY_COLUMNS * SKY_ROWS;
const int NEARBY_SAMPLES = 10, SEARCH_SAMPLES = 8, SUN_SAMPLES = 10;
const float NEARBY = 0.045;  // of the picture's shorter side
const float WIDEST_SUN = 0.12;  // a wider one would need more samples
const mat2 GOLDEN_ROTATION = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));

uniform sampler2D sky_depths;
uniform vec4 sky_axes[3 * SKY_MAPS];  // right, up and back for each map
uniform float has_sky, sun_width;

out vec4 ambient_occlusion;

// Screen-space ambient occlusion (SSAO), for crevices too fine for the sky's shadow maps.
float screen_space_visibility(Fragment fragment, vec2 direction, float phase) {
    vec2 pixels = vec2(textureSize(whole_depths, 0));
    vec2 reach = NEARBY * min(picture_size.x, picture_size.y) / picture_size;
    float radius = 2.0 * reach.y * length(view_up) * perspective_scale(fragment.depth), hidden = 0.0;
    for (int index = 0; index < NEARBY_SAMPLES; index++) {
        float along = (float(index) + phase) / float(NEARBY_SAMPLES);
        vec2 there = clamp(fragment.picture_uv + direction * reach * (0.03 + along * along), 0.0, 0.99999);
        there = (floor(there * pixels + 0.01) + 0.5) / pixels;
        float depth = min(solid_depth(textureLod(whole_depths, there, 0.0).r), ground_depth(there));
        vec3 offset = position_at(there, min(depth, fragment.depth + 9.0 * radius)) - fragment.position;
        float gap = length(offset) + 0.004 * radius;
        hidden += max(dot(offset, fragment.normal) / gap - 0.1, 0.0) * (1.0 - smoothstep(0.3, 1.6, gap / radius));
        direction = GOLDEN_ROTATION * direction;
    }
    return exp(-(has_sky > 0.0 ? 1.7 : 3.0) * hidden / float(NEARBY_SAMPLES));
}

float sky_visibility(Fragment fragment, vec2 direction, float phase) {
    float texel = float(SKY_ROWS) / float(textureSize(sky_depths, 0).y);
    vec3 point = (fragment.position - bounding_sphere.xyz) * 0.5 / bounding_sphere.w + (fragment.is_solid ? 2.0 * texel : 0.0) * fragment.normal;
    // The ground is not in the maps, so its samples can spread farther, which blends the maps' separate shadows.
    float spread = sqrt(phase) * (fragment.is_solid ? 1.2 * texel : 0.012 + 0.16 * length(point.xy));
    float seen = 0.0, total = 0.0;
    for (int map = 0; map < SKY_MAPS * int(has_sky); map++) {
        vec3 back = sky_axes[3 * map + 2].xyz;
        vec2 there = vec2(dot(point, sky_axes[3 * map].xyz), dot(point, sky_axes[3 * map + 1].xyz)) + direction * spread;
        vec2 cell = vec2(map % SKY_COLUMNS, map / SKY_COLUMNS) + 0.5;
        float stored = textureLod(sky_depths, (cell + there) / vec2(SKY_COLUMNS, SKY_ROWS), 0.0).r;
        bool is_open = stored >= min(0.5 - dot(point, back) - texel, 1.0) || dot(there, there) > 0.249;
        float weight = max(dot(fragment.normal, back), 0.0);
        seen += is_open ? weight : 0.0;
        total += weight;
        direction = GOLDEN_ROTATION * direction;
    }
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
    for (int index = 0; index < SEARCH_SAMPLES; index++) {
        float along = (float(index) + phase) / float(SEARCH_SAMPLES);
        vec2 offset = direction * widest * along * sqrt(along);
        float blocker = sun_blocker(point + vec3(offset, dot(offset, slope)));
        // Only what lies in the sun's cone counts, and what is straight in front counts most.
        float weight = blocker * width > 0.7 * length(offset) ? 1.05 - along : 0.0;
        distance += blocker * weight;
        found += weight;
        direction = GOLDEN_ROTATION * direction;
    }
    float spread = texel + (found > 0.0 ? width * distance / found : 0.0), lit = 0.0;
    for (int index = 0; index < SUN_SAMPLES; index++) {
        vec2 offset = direction * spread * sqrt((float(index) + phase) / float(SUN_SAMPLES));
        lit += sun_blocker(point + vec3(offset, dot(offset, slope))) > 0.0 ? 0.0 : 1.0;
        direction = GOLDEN_ROTATION * direction;
    }
    return lit / float(SUN_SAMPLES);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Fragment fragment = fragment_at(2 * pixel);
    int pattern_index = (pixel.x & 3) * 4 + (pixel.y & 3);
    float phase = (float(pattern_index * 7 & 15) + 0.5) / 16.0, angle = float(pattern_index * 7 & 15) * GOLDEN_ANGLE * 3.0;
    vec2 direction = vec2(cos(angle), sin(angle));
    ambient_occlusion = vec4(1.0, 1.0, edge_key(fragment));
    // A loop, because a software driver skips those and does not skip an `if`.
    for (int once = int(fragment.depth >= SKY_DEPTH); once < 1; once++) {
        ambient_occlusion.xy = vec2(screen_space_visibility(fragment, direction, phase) * sky_visibility(fragment, direction, phase), soft_sun_visibility(fragment, direction, phase));
    }
}
