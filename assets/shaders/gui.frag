uniform sampler2D image;

in vec2 uv;
in vec4 tint;
out vec4 pixel;

void main() {
    pixel = tint * textureLod(image, uv, 0.0);
}
