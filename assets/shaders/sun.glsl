// The sun's depth map. It and the sky's maps each show the same ball, as a square.

uniform sampler2D sun_depths;
uniform vec3 sun, sun_right, sun_up;
uniform vec4 ball;  // middle and radius

vec3 toward_sun(vec3 vector) {
    return vec3(dot(vector, sun_right), dot(vector, sun_up), -dot(vector, sun));
}

vec3 on_sun_map(vec3 position) {
    return 0.5 + toward_sun(position - ball.xyz) * 0.5 / ball.w;
}

float sun_texel() {
    return 1.0 / float(textureSize(sun_depths, 0).x);
}

// How far in front of a point of the map something stands, or 0.
float sun_blocker(vec3 point) {
    float stored = textureLod(sun_depths, point.xy, 0.0).r;
    return stored < 1.0 && max(abs(point.x - 0.5), abs(point.y - 0.5)) < 0.5 ? max(point.z - stored, 0.0) : 0.0;
}

float hard_sunshine(vec3 position, vec3 normal) {
    return sun_blocker(on_sun_map(position + (2.0 * normal + sun) * 2.0 * ball.w * sun_texel())) > 0.0 ? 0.0 : 1.0;
}
