// Where a ray meets the scene. tables.py makes the tables.

#include "walking.glsl"
#include "round_cone.glsl"

// Four texels each. A solid: centre and kind, orientation, size and opacity, surface.
// A strand's segment: start and kind, end and its radius, the start's radius and the row in `segments` and opacity, surface.
uniform samplerBuffer parts;
uniform samplerBuffer segments;  // as in strand.glsl
uniform samplerBuffer meshes;  // a texel each: its first node, its number of triangles and the first of them
uniform samplerBuffer triangles;  // six texels each: corners, then normals
uniform float part_count;

const int CUBE = 0, SPHERE = 1, CYLINDER = 2, CONE = 3, STRAND = 4, FIRST_MESH = 5;
const float FAR = 1e30;

struct Hit {
    float distance;
    int part;  // negative for none
    vec3 detail;  // the point in a solid's own axes; in a strand, x runs along it; in a mesh, two weights and the triangle
};

// These take a solid that fills the unit cube, and return the distance at which the ray enters it, or FAR.
float into_cube(vec3 origin, vec3 direction) {
    vec3 slowness = 1.0 / (direction + 1e-20), middle = -origin * slowness, half_span = 0.5 * abs(slowness);
    vec3 entries = middle - half_span, exits = middle + half_span;
    float entry = max(entries.x, max(entries.y, entries.z));
    return entry <= min(exits.x, min(exits.y, exits.z)) ? entry : FAR;
}

// A sphere, cylinder or cone: a quadric, cut off at the cube's top and bottom.
float into_round(vec3 origin, vec3 direction, int kind) {
    float ahead = -dot(origin, direction) / dot(direction, direction);  // from the nearest point, little is lost to rounding
    origin += direction * ahead;
    float z_weight = kind == SPHERE ? 1.0 : kind == CONE ? -0.25 : 0.0, z = origin.z - (kind == CONE ? 0.5 : 0.0);
    float a = dot(direction.xy, direction.xy) + z_weight * direction.z * direction.z + 1e-20;
    float b = dot(origin.xy, direction.xy) + z_weight * z * direction.z;
    float discriminant = b * b - a * (dot(origin.xy, origin.xy) + z_weight * z * z - (kind == CONE ? 0.0 : 0.25));
    float root = sqrt(max(discriminant, 0.0)), slowness = 1.0 / (direction.z + 1e-20);
    float entry = (-b - root) / a, exit = (-b + root) / a;
    if (a < 0.0 && direction.z > 0.0) entry = -FAR;  // steeper than the cone's side, so it is inside for half its length
    if (a < 0.0 && direction.z < 0.0) exit = FAR;
    entry = max(entry, -origin.z * slowness - 0.5 * abs(slowness));
    exit = min(exit, -origin.z * slowness + 0.5 * abs(slowness));
    return discriminant >= 0.0 && entry <= exit ? entry + ahead : FAR;
}

// `mesh` is negative if the part is none. Both sides of a triangle count.
void into_mesh(vec3 origin, vec3 direction, int mesh, float reach, inout float distance, inout vec3 detail) {
    ivec3 rows = ivec3(texelFetch(meshes, max(mesh, 0)).xyz);
    Walk walk = walk_from(origin, direction, rows.x, mesh < 0 ? 0 : rows.y);
    for (int leaf; (leaf = next_leaf(walk, reach)) >= 0;) {
        int row = 6 * (rows.z + leaf);
        vec3 corner = texelFetch(triangles, row).xyz;
        vec3 side = texelFetch(triangles, row + 1).xyz - corner, other_side = texelFetch(triangles, row + 2).xyz - corner;
        vec3 normal = cross(side, other_side), swept = cross(origin - corner, direction);
        vec3 found = vec3(-dot(swept, other_side), dot(swept, side), dot(normal, corner - origin)) / dot(direction, normal);
        if (min(found.x, found.y) >= -1e-5 && found.x + found.y <= 1.00001 && found.z > 0.0 && found.z < reach) {
            reach = distance = found.z;
            detail = vec3(found.xy, rows.z + leaf);
        }
    }
}

// A part is passed if its opacity is below a share that follows from `chance`; with a negative one, none is.
// With `takes_any`, the walk ends at the first hit that it finds.
Hit hit_along(vec3 origin, vec3 direction, float reach, float chance, bool takes_any) {
    Hit hit = Hit(reach, -1, vec3(0.0));
    Walk walk = walk_from(origin, direction, 0, reach > 0.0 ? int(part_count) : 0);
    for (int part; (part = next_leaf(walk, hit.distance)) >= 0;) {
        vec4 first = texelFetch(parts, 4 * part), second = texelFetch(parts, 4 * part + 1), third = texelFetch(parts, 4 * part + 2);
        int kind = int(first.w);
        vec4 turn_back = vec4(-second.xyz, second.w);
        vec3 own_origin = rotate(turn_back, origin - first.xyz) / third.xyz, own_direction = rotate(turn_back, direction) / third.xyz;
        float distance = kind == CUBE ? into_cube(own_origin, own_direction) : FAR;
#ifdef ROUND
        if (kind > CUBE && kind < STRAND) distance = into_round(own_origin, own_direction, kind);
#endif
        vec3 detail = own_origin + own_direction * distance;
#ifdef STRANDS
        vec2 on_cone = hit_on_cone(seen(vec4(first.xyz - origin, third.x), -direction), seen(second - vec4(first.xyz, third.x), -direction));
        if (kind == STRAND) {
            distance = -on_cone.x;
            detail = vec3(on_cone.y);
        }
#endif
#ifdef MESHES
        into_mesh(own_origin, own_direction, kind - FIRST_MESH, hit.distance, distance, detail);
#endif
        if (distance > 0.0 && distance < hit.distance && (chance < 0.0 || fract(chance + float(part & 1023) * 0.618034) < third.w)) {
            hit = Hit(distance, part, detail);
            if (takes_any) walk.node = 0;
        }
    }
    return hit;
}

// The surface and the normal of a part, at the point of a hit.
void describe(Hit hit, vec3 position, out vec4 surface, out vec3 normal) {
    int row = 4 * max(hit.part, 0);
    vec4 first = texelFetch(parts, row), second = texelFetch(parts, row + 1), third = texelFetch(parts, row + 2);
    int kind = int(first.w);
    vec3 point = hit.detail, away = abs(point);
    surface = texelFetch(parts, row + 3);
    normal = point * step(max(away.x, max(away.y, away.z)), away);
#ifdef ROUND
    float radius = length(point.xy), side_gap = abs(radius - (kind == CONE ? 0.25 - 0.5 * point.z : 0.5));
    bool is_cap = (kind == CONE ? 0.5 + point.z : 0.5 - away.z) < side_gap;
    if (kind > CUBE) normal = kind == SPHERE ? point : is_cap ? vec3(0.0, 0.0, point.z) : vec3(point.xy, kind == CONE ? 0.5 * radius : 0.0);
#endif
#ifdef MESHES
    int normals_row = kind >= FIRST_MESH ? 6 * int(point.z) + 3 : 0;
    mat3 corners = mat3(texelFetch(triangles, normals_row).xyz, texelFetch(triangles, normals_row + 1).xyz, texelFetch(triangles, normals_row + 2).xyz);
    if (kind >= FIRST_MESH) normal = corners * vec3(1.0 - point.x - point.y, point.xy);
#endif
    normal = normalize(rotate(second, normal / third.xyz) + 1e-12);
#ifdef STRANDS
    if (kind == STRAND) {
        row = 6 * int(third.y);
        surface.rgb = mix(texelFetch(segments, row + 2).rgb, surface.rgb, point.x);
        vec4 tangent = mix(texelFetch(segments, row + 4), texelFetch(segments, row + 5), point.x);
        normal = smoothed(normalize(position - mix(first.xyz, second.xyz, point.x) + 1e-12), tangent);
    }
#endif
}

float opacity_of(int part) {
    return texelFetch(parts, 4 * max(part, 0) + 2).w;
}

// Its centre and radius.
vec4 sphere_round(int part) {
    vec4 first = texelFetch(parts, 4 * part), second = texelFetch(parts, 4 * part + 1), third = texelFetch(parts, 4 * part + 2);
    int kind = int(first.w);
    if (kind == STRAND) return vec4(0.5 * (first.xyz + second.xyz), 0.5 * distance(first.xyz, second.xyz) + max(second.w, third.x));
    return vec4(first.xyz, 0.5 * (kind == SPHERE ? peak_of(third.xyz) : length(third.xyz)));
}
