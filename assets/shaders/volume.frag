// A scent that fills a box, as a haze in front of the solids. The result is in sRGB, premultiplied.

#include "view.glsl"

uniform sampler3D cover;
uniform vec3 color, low, high;

in vec2 uv;
out vec4 pixel;

const int STEPS = 48;
const float FULL_DEPTH = 0.15;  // of the box's middle side: so thick a layer hides as much as a flat scent does

void main() {
    vec2 picture_uv = picture_uv_of(uv * tile.zw);
    vec3 origin = position_at(picture_uv, 0.0), ray = ray_through(picture_uv), size = high - low;
    vec3 one = (low - origin) / (ray + 1e-12), other = (high - origin) / (ray + 1e-12);
    vec3 entries = min(one, other), exits = max(one, other);
    float first = max(max(entries.x, entries.y), max(entries.z, near));
    float last = min(min(exits.x, exits.y), min(exits.z, min(solid_depth(textureLod(depths, uv, 0.0).r), ground_depth(picture_uv))));
    float stride = max(last - first, 0.0) / float(STEPS), absorbed = 0.0;
    for (int index = 0; index < STEPS && stride > 0.0; index++) {
        vec3 point = origin + ray * (first + stride * (float(index) + 0.5));
        absorbed -= log(1.0 - min(textureLod(cover, (point - low) / size, 0.0).r, 0.98));
    }
    float middle = size.x + size.y + size.z - max(size.x, max(size.y, size.z)) - min(size.x, min(size.y, size.z));
    pixel = vec4(color, 1.0) * (1.0 - exp(-absorbed * stride * length(ray) / (FULL_DEPTH * middle)));
}
