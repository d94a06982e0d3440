// Random choices. After any power of two of passes, each choice of a pixel covers the unit square evenly.

uniform float pass_number;  // below 256

uint hashed(uint number) {
    number = (number ^ (number >> 16)) * 0x9e3779b1u;
    number = (number ^ (number >> 15)) * 0x85ebca77u;
    return number ^ (number >> 14);
}

uint reversed_byte(uint bits) {
    bits = (bits & 0x0fu) << 4 | (bits & 0xf0u) >> 4;
    bits = (bits & 0x33u) << 2 | (bits & 0xccu) >> 2;
    return (bits & 0x55u) << 1 | (bits & 0xaau) >> 1;
}

// A point of a van der Corput sequence in x and a golden-ratio one in y. Each pixel and each `choice` shifts the points,
// and shuffles them within blocks of every power of two, since each of these steps changes a bit by lower bits alone.
vec2 chosen(int choice) {
    uvec2 pixel = uvec2(ivec2(tile.xy) + ivec2(gl_FragCoord.xy) + 64);
    uint key = hashed(hashed(pixel.x + 65536u * pixel.y) + uint(choice)), shift = hashed(key);
    uint bits = (reversed_byte(uint(pass_number)) + key) * (key >> 8 | 1u);
    bits = ((bits ^ bits * (key >> 16 & 0xfeu)) + (key >> 24)) & 255u;
    bits = (bits ^ bits * (key >> 20 & 0xfeu)) & 255u;
    return fract(vec2(bits, reversed_byte(bits)) * vec2(1.0 / 256.0, 0.618034) + vec2(shift & 65535u, shift >> 16) / 65536.0);
}

vec2 in_disc(vec2 random) {
    return sqrt(random.x) * vec2(cos(TURN * random.y), sin(TURN * random.y));
}

// The unit vector at an angle of this cosine to the axis, and a part of a turn round it.
vec3 tilted(vec3 axis, float cosine, float turn) {
    vec3 across = normalize(cross(axis, abs(axis.x) < 0.7 ? vec3(1.0, 0.0, 0.0) : vec3(0.0, 1.0, 0.0)));
    return axis * cosine + sqrt(max(1.0 - cosine * cosine, 0.0)) * (across * cos(TURN * turn) + cross(axis, across) * sin(TURN * turn));
}
