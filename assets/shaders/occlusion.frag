// How much of the sky each point sees, judged from the depths round it. The pattern of samples repeats every
// four pixels, which is what light.frag averages over.

uniform sampler2D normals;

in vec2 uv;
out vec4 openness;

const int SAMPLES = 14;
const float REACH = 0.075;  // of the picture's height

vec2 snapped(vec2 point) {
    vec2 pixels = vec2(textureSize(depths, 0));
    return (floor(point * pixels - 0.25) + 0.5) / pixels;
}

void main() {
    vec2 here = snapped(uv);
    vec3 ray = ray_through(here);
    float solid = solid_depth(here), depth = min(solid, ground_depth(ray));
    if (depth >= NOTHING) {
        openness = vec4(1.0);
        return;
    }
    vec3 normal = solid <= depth ? normalize(textureLod(normals, here, 0.0).xyz) : vec3(0.0, 0.0, 1.0);
    float radius = 2.0 * REACH * length(view_up) * depth;
    vec2 shape = vec2(length(view_up) / length(view_right), 1.0);
    ivec2 tile = ivec2(gl_FragCoord.xy) & 3;
    float phase = (float((tile.x * 4 + tile.y) * 7 & 15) + 0.5) / 16.0;
    float hidden = 0.0;
    for (int index = 0; index < SAMPLES; index++) {
        float along = (float(index) + phase) / float(SAMPLES);
        float angle = float(index) * GOLDEN_ANGLE + float(tile.x + tile.y * 4) * 0.3927;
        vec2 there = snapped(here + shape * vec2(cos(angle), sin(angle)) * REACH * (0.02 + along * along));
        vec3 other_ray = ray_through(there);
        float other_depth = min(min(solid_depth(there), ground_depth(other_ray)), 4.0 * depth);
        vec3 offset = other_ray * other_depth - ray * depth;
        float gap = length(offset) + 1e-4 * radius;
        hidden += max(dot(offset, normal) / gap - 0.08, 0.0) * (1.0 - smoothstep(0.5, 2.0, gap / radius));
    }
    openness = vec4(exp(-3.0 * hidden / float(SAMPLES)));
}
