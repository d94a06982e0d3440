// The window's lines on the ground.

float grid_lines(vec2 point, vec2 footprint, float spacing) {
    vec2 away = abs(fract(point / spacing + 0.5) - 0.5) * spacing / footprint;
    return (1.0 - min(min(away.x, away.y), 1.0)) * smoothstep(4.0, 24.0, spacing / max(footprint.x, footprint.y));
}

float grid_at(vec2 picture_uv) {
#ifdef GRID
    vec2 point = position_at(picture_uv, min(ground_depth(picture_uv), 1e4 * focus)).xy;
    vec2 footprint = fwidth(point) * max(picture_size.y / 720.0, 0.6) + 1e-9;
    return max(0.5 * grid_lines(point, footprint, 1.0), grid_lines(point, footprint, 10.0));
#else
    return 0.0;
#endif
}
