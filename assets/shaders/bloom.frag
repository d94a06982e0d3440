// Bloom: blurs the emitted light with rings of samples whose radii double.

uniform sampler2D emission;

in vec2 uv;
out vec4 blurred_emission;

const int RINGS = 6, SPOKES = 9;

void main() {
    vec2 pixels = vec2(textureSize(emission, 0));
    vec3 total = vec3(0.0);
    for (int ring = 0; ring < RINGS; ring++) {
        float radius = 0.0035 * min(pixels.x, pixels.y) * exp2(float(ring));
        for (int spoke = 0; spoke < SPOKES; spoke++) {
            float angle = TURN * (float(spoke) + 0.5 * float(ring)) / float(SPOKES);
            vec2 there = uv + vec2(cos(angle), sin(angle)) * radius / pixels;
            total += textureLod(emission, there, max(log2(radius), 0.0)).rgb;
        }
    }
    blurred_emission = vec4(total / float(RINGS * SPOKES), 1.0);
}
