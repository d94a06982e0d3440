// A warm sun, a cool sky, and a ground that fades into the horizon.

uniform sampler2D colors, normals, occlusion, stains;
uniform sampler2DShadow sun_depths;
uniform mat4 to_sun;
uniform vec3 sun;
uniform float sun_texel, has_grid, draft;

in vec2 uv;
out vec4 pixel;

const vec3 SUNLIGHT = vec3(1.0, 0.90, 0.74) * 1.12;
const vec3 SKYLIGHT = vec3(0.50, 0.58, 0.72);
const vec3 BOUNCE = vec3(0.50, 0.45, 0.39);
const vec3 GROUND = vec3(0.55, 0.525, 0.49);
const vec3 HORIZON = vec3(0.80, 0.79, 0.775);
const vec3 ZENITH = vec3(0.36, 0.48, 0.64);
const int TAPS = 12;

vec3 to_linear(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
}

vec3 to_srgb(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}

// Leaves colours as they are up to a knee, and above it rolls them off toward white without changing hue.
vec3 tone_mapped(vec3 color) {
    const float KNEE = 0.7;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= KNEE) return color;
    float mapped = 1.0 - (1.0 - KNEE) * exp((KNEE - peak) / (1.0 - KNEE));
    return mix(color * mapped / peak, vec3(mapped), 0.07 * min(peak - mapped, 2.0));
}

float sunshine(vec3 position, vec3 normal, float blur) {
    vec3 seen = 0.5 + 0.5 * (to_sun * vec4(position + (normal * 2.5 + sun) * sun_texel, 1.0)).xyz;
    if (any(lessThan(seen.xy, vec2(0.0))) || any(greaterThan(seen.xy, vec2(1.0))) || seen.z < 0.0) return 1.0;
    seen.z = min(seen.z, 0.9999);
    if (draft > 0.0) return textureLod(sun_depths, seen, 0.0);
    float turn = 6.2831853 * dither(gl_FragCoord.xy), total = 0.0;
    vec2 arm = vec2(cos(turn), sin(turn)) * blur / float(textureSize(sun_depths, 0).x);
    const mat2 ONWARD = mat2(cos(GOLDEN_ANGLE), sin(GOLDEN_ANGLE), -sin(GOLDEN_ANGLE), cos(GOLDEN_ANGLE));
    for (int index = 0; index < TAPS; index++) {
        total += textureLod(sun_depths, vec3(seen.xy + arm * sqrt((float(index) + 0.5) / float(TAPS)), seen.z), 0.0);
        arm = ONWARD * arm;
    }
    return total / float(TAPS);
}

// The mean over one repeat of the occlusion pass's pattern, without mixing across an edge.
float openness(float depth, bool on_ground) {
    if (draft > 0.0) return on_ground ? 1.0 : 0.8;
    vec2 texel = 1.0 / vec2(textureSize(occlusion, 0));
    float total = 0.0, weights = 0.0;
    for (int index = 0; index < 16; index++) {
        vec2 there = (floor(uv / texel) + vec2(index & 3, index >> 2) - 1.5) * texel;
        float other = solid_depth(there - 0.125 * texel);
        float weight = on_ground ? step(0.99 * depth, other) : 1.0 - min(abs(other - depth) / (0.01 * depth), 1.0);
        total += (weight + 1e-3) * textureLod(occlusion, there, 0.0).r;
        weights += weight + 1e-3;
    }
    return total / weights;
}

float grid_lines(vec2 point, vec2 footprint, float spacing) {
    vec2 away = abs(fract(point / spacing + 0.5) - 0.5) * spacing / footprint;
    return (1.0 - min(min(away.x, away.y), 1.0)) * smoothstep(4.0, 24.0, spacing / max(footprint.x, footprint.y));
}

void main() {
    vec3 ray = ray_through(uv), view = -normalize(ray);
    float solid = solid_depth(uv), ground = ground_depth(ray), depth = min(solid, ground);
    vec2 on_plane = ray.xy * eye.z / max(-ray.z, 1e-6) + eye.xy;
    vec2 footprint = fwidth(on_plane) * float(textureSize(depths, 0).y) / 720.0 + 1e-9;
    vec3 color = mix(HORIZON, ZENITH, smoothstep(0.0, 0.75, abs(view.z)));
    if (depth < NOTHING) {
        bool on_ground = ground < solid;
        vec3 position = eye.xyz + ray * depth;
        vec3 normal = on_ground ? vec3(0.0, 0.0, 1.0) : normalize(textureLod(normals, uv, 0.0).xyz);
        vec3 albedo = on_ground ? GROUND : to_linear(textureLod(colors, uv, 0.0).rgb);
        float open = openness(depth, on_ground);
        float direct = max(dot(normal, sun), 0.0) * sunshine(position, normal, on_ground ? 6.0 : 2.2);
        vec3 ambient = mix(BOUNCE, SKYLIGHT, 0.5 + 0.5 * normal.z) * (0.85 + 0.25 * max(dot(normal, view), 0.0));
        // Light that bounces between neighbours keeps their colour, so crevices deepen instead of going grey.
        vec3 lit = albedo * (SUNLIGHT * direct * mix(open, 1.0, 0.65) + ambient * (open + albedo * 0.4 * (1.0 - open)));
        if (on_ground) {
            float lines = max(0.5 * grid_lines(on_plane, footprint, 1.0), grid_lines(on_plane, footprint, 10.0));
            lit *= 1.0 - 0.16 * has_grid * lines;
            color = mix(lit, HORIZON, 1.0 - smoothstep(0.0, 1.0, 1.5 * max(focus, eye.z) / depth));
        } else {
            float gloss = pow(max(dot(normal, normalize(sun + view)), 0.0), 36.0);
            float rim = pow(1.0 - clamp(dot(normal, view), 0.0, 1.0), 4.0);
            color = lit + SUNLIGHT * direct * gloss * 0.2 + SKYLIGHT * rim * open * 0.1;
        }
    }
    if (solid >= NOTHING || ground < solid) {
        vec4 stain = textureLod(stains, uv, 0.0);
        color = color * (1.0 - stain.a) + to_linear(stain.rgb / max(stain.a, 1e-3)) * stain.a;
    }
    vec2 from_middle = uv - 0.5;
    color *= 1.0 - 0.3 * dot(from_middle, from_middle);
    pixel = vec4(to_srgb(tone_mapped(color)) + (dither(gl_FragCoord.yx) - 0.5) / 255.0, 1.0);
}
