// One path of light for each pixel. The results are added up over the passes, and fine.frag makes the picture of them.

#include "view.glsl"
#include "color.glsl"
#include "look.glsl"
#include "sun.glsl"
#include "environment.glsl"
#include "sampling.glsl"
#include "hits.glsl"

uniform samplerBuffer glowing_parts;  // each as often as its share of `glowing_area`
uniform sampler2D floor_overlays;
uniform vec4 floor_corners;
uniform float glowing_area, sharp_depth, lens_radius;

layout(location = 0) out vec4 solid_sum;  // the light from a solid, premultiplied
layout(location = 1) out vec4 ground_sum;  // the light on the ground as a share of that on open ground, premultiplied
layout(location = 2) out vec4 albedo_sum;  // and in alpha, the square of the solid's brightness over its albedo's
layout(location = 3) out vec4 normal_sum;  // and in alpha, the square of the brightness of the ground's light
layout(location = 4) out vec4 overlay_sum;

const int MOST_SURFACES = 5, MOST_SCATTERINGS = 3, MOST_LAYERS = 12;
const int CHOICES_A_SURFACE = 16;
const float LAMP = 2.5;  // a glowing thing casts this many times the light that it shows, which would else be white
const float BRIGHTEST = 6.0;  // of one path: more would leave specks and jagged edges

struct Surface {
    bool is_solid, is_ground;
    int part;
    float distance;
    vec3 position, normal;
    vec4 color;
};

float margin_at(vec3 position) {
    return 1e-5 * focus + 5e-7 * length(position);
}

vec4 overlay_at(vec2 point) {
    vec2 uv = (point - floor_corners.xy) / (floor_corners.zw - floor_corners.xy);
    return max(abs(uv.x - 0.5), abs(uv.y - 0.5)) < 0.5 ? textureLod(floor_overlays, uv, 0.0) : vec4(0.0);
}

// A translucent solid is passed by chance. What is left of `chance` is again even from 0 to 1, and in step with it.
Surface surface_along(vec3 origin, vec3 direction, inout float chance) {
    float to_ground = origin.z / max(-direction.z, 1e-9), passed = 0.0;
    bool meets_ground = has_ground > 0.0 && to_ground < 1e4 * focus;
    float reach = meets_ground ? max(to_ground, -1e4 * focus) : FAR;
    Surface found;
    for (int layer = 1; layer <= MOST_LAYERS; layer++) {
        Hit hit = hit_along(origin + direction * passed, direction, reach - passed, -1.0, false);
        found.part = hit.part;
        found.distance = passed + hit.distance;
        found.position = origin + direction * min(found.distance, 1e4 * focus);
        describe(hit, found.position, found.color, found.normal);
        float cover = cover_of(opacity_of(hit.part), dot(found.normal, direction));
        if (hit.part < 0 || chance < cover) break;
        chance = (chance - cover) / (1.0 - cover);
        passed = found.distance + 2.0 * margin_at(found.position);
    }
    found.is_solid = found.part >= 0;
    found.is_ground = meets_ground && !found.is_solid;
    found.normal = found.is_solid ? faceforward(found.normal, direction, found.normal) : UP;
    return found;
}

// The GGX lobe, times pi and the cosine.
float highlight(vec3 normal, vec3 view, vec3 toward, float width) {
    float aligned = dot(normal, normalize(view + toward)), lit = max(dot(normal, toward), 0.0), facing = max(dot(normal, view), 0.0);
    float spread = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    return spread * spread * lit * 0.5 / (mix(2.0 * lit * facing, lit + facing, width) + 1e-4);
}

// 1 - the cosine of the angular radius of a sphere.
float cap_of(vec4 sphere, vec3 position) {
    vec3 offset = sphere.xyz - position;
    float squared_sine = sphere.w * sphere.w / dot(offset, offset);
    return squared_sine < 1.0 ? squared_sine / (1.0 + sqrt(1.0 - squared_sine)) : 2.0;
}

// Pi times the density with which a direction is chosen by aiming at this glowing part.
float aiming_density(vec4 sphere, vec3 position) {
    return sphere.w * sphere.w / max(glowing_area, 1e-20) / (2.0 * cap_of(sphere, position));
}

// What reaches the eye from the lights and from one glowing part. After the first surface, one light stands for all.
vec3 direct_light(Surface here, vec3 view, vec3 diffuse, vec3 specular, float width, bool is_first, int choice) {
    vec3 origin = here.position + here.normal * margin_at(here.position), total = vec3(0.0);
    vec2 picks = chosen(choice);
    int lights = is_first ? int(light_count) : 1;
    int lamp = int(texelFetch(glowing_parts, int(picks.y * 0.99999 * float(textureSize(glowing_parts)))).x);
    vec4 sphere = sphere_round(lamp);
    for (int index = 0; index < lights + int(glowing_area * glow * peak_of(diffuse) > 0.0); index++) {
        bool is_lamp = index == lights;
        int light = is_first ? min(index, lights - 1) : int(picks.x * 0.99999 * light_count);
        vec4 color = light_colors[light];
        vec3 middle = is_lamp ? normalize(sphere.xyz - origin) : light_directions[light].xyz;
        vec2 random = chosen(choice + 1 + index);
        vec3 toward = tilted(middle, 1.0 - random.x * (is_lamp ? cap_of(sphere, origin) : 1.0 - inversesqrt(1.0 + color.w * color.w)), random.y);
        // On the ground the cosine is that of the light's middle, so that open ground is free of noise.
        float cosine = max(dot(here.normal, here.is_ground && !is_lamp ? middle : toward), 0.0);
        vec3 gain = color.rgb * (diffuse * cosine + specular * highlight(here.normal, view, middle, min(width + 0.5 * color.w, 1.0)));
        gain *= light_count / float(lights);
        if (is_lamp) gain = LAMP * glow_of(texelFetch(parts, 4 * lamp + 3)) * diffuse * cosine / (aiming_density(sphere, origin) + cosine);
        Hit hit = hit_along(origin, toward, cosine > 0.0 ? FAR : 0.0, fract(picks.x * 7.0), !is_lamp);
        if (cosine > 0.0 && hit.part == (is_lamp ? lamp : -1)) total += gain;
    }
    return total;
}

vec3 sky_light(vec3 direction, Surface from) {
    float from_behind = max(dot(direction, normalize(vec3(-sun.xy, 0.35))), 0.0);
    return (direction.z > 0.0 ? skylight : bounce) + (from.is_solid ? 2.0 * from_behind * from_behind * backlight : vec3(0.0));
}

// The light that leaves a surface against the ray. For the ground, it is the light that falls on it.
vec3 light_from(Surface here, vec3 direction) {
    vec3 total = vec3(0.0), share = vec3(1.0);
    int scatterings = 0;
    for (int index = 0; index < MOST_SURFACES && (here.is_solid || here.is_ground); index++) {
        int choice = CHOICES_A_SURFACE * (index + 1);
        vec3 albedo = here.is_solid ? albedo_of(here.color) : index == 0 ? vec3(1.0) : min(ground, 0.8), emitted = vec3(0.0);
        float facing = clamp(-dot(direction, here.normal), 0.0, 1.0), grazing = pow(1.0 - facing, 5.0);
        // Once light is scattered, a sharp highlight would only be a speck.
        float roughness = max(here.is_solid ? roughness_of(here.color) : 0.0, scatterings > 0 ? 0.6 : 0.02), width = roughness * roughness;
        bool is_glossy = here.is_solid && color_override.a == 0.0, reflects_all = is_glossy && is_metal(here.color);
        if (here.is_solid && glow > 0.0 && here.color.a > 0.75) {
            albedo *= 0.2;
            emitted = scatterings == 0 ? share * glow_of(here.color) * (0.3 + 0.7 * facing * facing) : vec3(0.0);
        }
        if (here.is_ground && index > 0) total += share * glow_of_overlay(overlay_at(here.position.xy));
        float coat = is_glossy ? (0.04 + 0.96 * grazing) * (1.0 - smoothstep(0.2, 0.7, roughness)) : here.is_ground && index > 0 ? mirrors * MIRROR : 0.0;
        vec3 diffuse = reflects_all ? vec3(0.0) : albedo * (1.0 - coat);
        vec3 specular = reflects_all ? mix(tint_of(albedo), vec3(1.0), 0.4 * grazing) : vec3(is_glossy ? 0.04 : 0.0);
        total += share * direct_light(here, -direction, diffuse, specular, width, index == 0, choice + 3);

        vec2 random = chosen(choice);
        float odds = reflects_all ? 1.0 : 0.9 * sqrt(coat);
        bool reflects = chosen(choice + 1).x < odds;
        float squared_cosine = (1.0 - random.x) / (reflects ? 1.0 + (width * width - 1.0) * random.x : 1.0);
        vec3 tilt = tilted(here.normal, sqrt(squared_cosine), random.y);
        direction = reflects ? reflect(direction, tilt) : tilt;
        share *= dot(direction, here.normal) < 0.0 ? 0.4 : 1.0;  // it is reflected into the surface
        direction -= 2.0 * min(dot(direction, here.normal), 0.0) * here.normal;
        share *= reflects_all ? specular : reflects ? vec3(coat / odds) : diffuse / (1.0 - odds);
        scatterings += int(!reflects);

        vec3 origin = here.position + here.normal * margin_at(here.position);
        origin.z = has_ground > 0.0 ? max(origin.z, 1e-9) : origin.z;
        float chance = chosen(choice + 2).x;
        Surface next = surface_along(origin, direction, chance);
        // A glowing mass keeps its form, because it shows brighter where it is open.
        total += emitted * (next.is_solid ? 0.35 : 1.0);
        if (next.is_solid && scatterings > 0) {
            float cosine = dot(direction, here.normal), density = aiming_density(sphere_round(next.part), origin);
            total += share * LAMP * glow_of(next.color) * (reflects ? 0.4 : cosine / (cosine + density + 1e-20));
        }
        if (!next.is_solid && !next.is_ground) total += share * (reflects && scatterings == 0 ? 0.8 * environment(direction, 1.0) : sky_light(direction, here));
        // As in `environment`, the far ground is dark in a mirror. That contrast is what makes metal look polished.
        if (next.is_ground && reflects_all && scatterings == 0) share *= mix(0.25, 1.0, smoothstep(0.0, 0.7, -direction.z));
        here = next;
        if (scatterings == MOST_SCATTERINGS) break;
    }
    // A path that is cut short among the solids would have found about this much.
    return total + (here.is_solid || here.is_ground ? 0.15 * share * (here.is_solid ? albedo_of(here.color) : ground) * open_ground_light() : vec3(0.0));
}

void main() {
    vec2 picture_uv = picture_uv_of(gl_FragCoord.xy + 0.57 * in_disc(chosen(0)));
    vec2 on_lens = lens_radius * in_disc(chosen(1));
    vec3 aside = normalize(view_right) * on_lens.x + normalize(view_up) * on_lens.y;
    vec3 ray = ray_through(picture_uv) - aside / sharp_depth, direction = normalize(ray);
    vec3 start = position_at(picture_uv, 0.0) + aside + ray * near, origin = start;
    Surface first;
    float depth = near, chance = chosen(2).x;
    for (int bounces = 0; bounces < 2; bounces++) {
        Surface found = surface_along(origin, direction, chance);
        if (bounces == 1 && !found.is_solid) break;
        first = found;
        if (bounces == 1) break;
        depth += found.distance / length(ray);
        float mirrored = mirrors * MIRROR * (1.0 - haze_at(depth));
        if (!found.is_ground || chance >= mirrored) break;
        chance /= mirrored;
        origin = vec3(found.position.xy, margin_at(found.position));
        direction.z = -direction.z;
    }
    float clearness = fog > 0.0 && (first.is_solid || first.is_ground) ? clearness_at(depth) : 1.0;
    vec3 light = light_from(first, direction);
    if (any(isnan(light)) || any(isinf(light))) light = vec3(0.0);
    float solid = first.is_solid ? clearness : 0.0, on_ground = first.is_ground ? clearness * (1.0 - haze_at(depth)) : 0.0;
    vec3 albedo = first.is_solid ? albedo_of(first.color) + DARKEST_ALBEDO : vec3(1.0);
    vec3 of_solid = light * min(1.0, BRIGHTEST / (exposure * peak_of(light) + 1e-9)), of_ground = (light + LEAST_LIGHT) / open_ground_light();
    float brightness = brightness_of(of_solid / albedo), ground_brightness = brightness_of(of_ground), to_floor = -start.z / (ray.z + 1e-20);
    solid_sum = vec4(of_solid, 1.0) * solid;
    ground_sum = vec4(of_ground, 1.0) * on_ground;
    albedo_sum = vec4(albedo, brightness * brightness) * solid;
    normal_sum = vec4(first.normal * solid, ground_brightness * ground_brightness * on_ground);
    overlay_sum = first.is_solid || to_floor < 0.0 ? vec4(0.0) : overlay_at(start.xy + ray.xy * to_floor) * clearness;
}
