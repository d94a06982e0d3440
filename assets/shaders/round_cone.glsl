// A round cone is the hull of two balls. It is the union of the balls between those two, so a ray's hit is on the one
// of them that reaches farthest toward the eye.

const float MISS = -1e30;
const float MOST_TILT = 0.3;  // of a normal, by smoothing

// A ball as the ray sees it: its offset across the ray, how far it is toward the eye, and its radius.
struct Seen {
    vec3 aside;
    float height, radius;
};

Seen seen(vec4 ball, vec3 to_eye) {
    float height = dot(ball.xyz, to_eye);
    return Seen(ball.xyz - to_eye * height, height, ball.w);
}

// How far toward the eye the ray meets the ball at `along` (x), and `along` itself (y).
vec2 hit_on(Seen start, Seen change, float along) {
    vec3 aside = start.aside + change.aside * along;
    float radius = start.radius + change.radius * along, inside = radius * radius - dot(aside, aside);
    return vec2(inside > 0.0 ? start.height + change.height * along + sqrt(inside) : MISS, along);
}

vec2 nearer(vec2 one, vec2 other) {
    return other.x > one.x ? other : one;
}

// Where the height of `hit_on` has no slope. Its `inside` is a t² + 2 b t + c, and this form of b² - a c stays
// exact for a long, thin segment.
float turning_point(Seen start, Seen change) {
    float a = change.radius * change.radius - dot(change.aside, change.aside);
    float b = start.radius * change.radius - dot(start.aside, change.aside);
    vec3 mixed = start.radius * change.aside - change.radius * start.aside, crossed = cross(start.aside, change.aside);
    float discriminant = max(dot(mixed, mixed) - dot(crossed, crossed), 0.0);
    float side_squared = max(change.height * change.height - a, 1e-20);
    return clamp((-b - change.height * sqrt(discriminant / side_squared)) / (a == 0.0 ? 1e-20 : a), 0.0, 1.0);
}

vec2 hit_on_cone(Seen start, Seen change) {
    vec2 hit = nearer(hit_on(start, change, 0.0), hit_on(start, change, 1.0));
    return nearer(hit, hit_on(start, change, turning_point(start, change)));
}

// Neighbours share the tangent and the lean at their joint, so their shading meets without a crease.
vec3 smoothed(vec3 normal, vec4 tangent) {
    return normalize(normal + tangent.xyz * clamp(tangent.w - dot(normal, tangent.xyz), -MOST_TILT, MOST_TILT));
}
