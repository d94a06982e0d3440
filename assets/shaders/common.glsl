// Put before every shader.

uniform mat4 to_screen;
uniform vec4 eye;  // a place if w is 1, or the direction toward a distant light if w is 0
uniform vec3 view_right, view_up, view_ahead;
uniform float near, focus, has_ground;
uniform sampler2D depths;

const float NOTHING = 1e20;
const float GOLDEN_ANGLE = 2.39996323;

vec3 rotate(vec4 quaternion, vec3 vector) {
    vec3 twice = 2.0 * cross(quaternion.xyz, vector);
    return vector + quaternion.w * twice + cross(quaternion.xyz, twice);
}

// As long as one unit of depth.
vec3 ray_through(vec2 uv) {
    return view_ahead + view_right * (2.0 * uv.x - 1.0) + view_up * (2.0 * uv.y - 1.0);
}

float ground_depth(vec3 ray) {
    return has_ground > 0.0 && ray.z < -1e-6 ? -eye.z / ray.z : NOTHING;
}

float solid_depth(vec2 uv) {
    float stored = textureLod(depths, uv, 0.0).r;
    return stored < 1.0 ? near / (1.0 - stored) : NOTHING;
}

// Differs from each pixel to the next, and evenly.
float dither(vec2 pixel) {
    return fract(dot(pixel, vec2(0.7548777, 0.5698403)));
}
