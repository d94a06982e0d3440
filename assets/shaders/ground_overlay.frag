uniform sampler2D cover;
uniform vec3 color;

in vec2 uv;
out vec4 pixel;

void main() {
    pixel = vec4(color, 1.0) * textureLod(cover, uv, 0.0).r;
}
