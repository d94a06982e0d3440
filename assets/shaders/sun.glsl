// The sun's shadow map. Like each of the sky's, it covers the scene's bounding sphere.

uniform sampler2D sun_depths;
uniform vec3 sun, sun_right, sun_up;
uniform vec4 bounding_sphere;  // centre and radius

vec3 toward_sun(vec3 vector) {
    return vec3(dot(vector, sun_right), dot(vector, sun_up), -dot(vector, sun));
}

vec3 on_sun_map(vec3 position) {
    return 0.5 + toward_sun(position - bounding_sphere.xyz) * 0.5 / bounding_sphere.w;
}

float sun_texel() {
    return 1.0 / float(textureSize(sun_depths, 0).x);
}

// The distance from a point of the map to its shadow's caster, or 0 if it is lit.
float sun_blocker(vec3 point) {
    float stored = textureLod(sun_depths, point.xy, 0.0).r;
    return stored < 1.0 && max(abs(point.x - 0.5), abs(point.y - 0.5)) < 0.5 ? max(point.z - stored, 0.0) : 0.0;
}

float hard_sun_visibility(vec3 position, vec3 normal) {
    return sun_blocker(on_sun_map(position + (2.0 * normal + sun) * 2.0 * bounding_sphere.w * sun_texel())) > 0.0 ? 0.0 : 1.0;
}
