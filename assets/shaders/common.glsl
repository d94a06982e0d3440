// Put before every shader.

uniform mat4 to_screen;
uniform vec4 eye;  // a position if w is 1, or the direction toward a light or camera with no perspective if w is 0

const float GOLDEN_ANGLE = 2.39996323;
const float TURN = 6.2831853;

vec3 rotate(vec4 quaternion, vec3 vector) {
    vec3 twice = 2.0 * cross(quaternion.xyz, vector);
    return vector + quaternion.w * twice + cross(quaternion.xyz, twice);
}
