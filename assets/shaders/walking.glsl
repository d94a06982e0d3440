// A walk along a ray through a tree of boxes, the nearer child first. box_tree.py explains the tree.

uniform samplerBuffer nodes;  // three texels each: the first child's corners and the second's highest, with its lowest in w

struct Walk {
    int node;  // 0 once the walk is over
    int pending;  // a bit for each level up from the node: its sibling there is yet to be visited
    int first_row, leaf_count;
    vec3 origin, slowness;
};

Walk walk_from(vec3 origin, vec3 direction, int first_row, int leaf_count) {
    return Walk(min(leaf_count, 1), 0, first_row, leaf_count, origin, 1.0 / (direction + 1e-20));
}

void back_up(inout Walk walk) {
    int levels = max((floatBitsToInt(float(walk.pending & -walk.pending)) >> 23) - 127, 0);  // its lowest set bit
    walk.node = walk.pending == 0 ? 0 : (walk.node >> levels) ^ 1;
    walk.pending = (walk.pending >> levels) ^ 1;
}

// Where the ray enters (x) and leaves (y) a box.
vec2 span_in(Walk walk, vec3 low, vec3 high, float reach) {
    vec3 one = (low - walk.origin) * walk.slowness, other = (high - walk.origin) * walk.slowness;
    vec3 entries = min(one, other), exits = max(one, other);
    return vec2(max(max(entries.x, entries.y), max(entries.z, 0.0)), min(min(exits.x, exits.y), min(exits.z, reach)));
}

// The next leaf whose box the ray meets, or a negative number.
int next_leaf(inout Walk walk, float reach) {
    while (walk.node > 0 && walk.node < walk.leaf_count) {
        int row = 3 * (walk.first_row + walk.node);
        vec4 low = texelFetch(nodes, row), high = texelFetch(nodes, row + 1), other = texelFetch(nodes, row + 2);
        vec2 first = span_in(walk, low.xyz, high.xyz, reach), second = span_in(walk, vec3(low.w, high.w, other.w), other.xyz, reach);
        bool meets_first = first.x <= first.y, meets_second = second.x <= second.y;
        if (meets_first || meets_second) {
            walk.node = 2 * walk.node + int(meets_second && (!meets_first || second.x < first.x));
            walk.pending = 2 * walk.pending + int(meets_first && meets_second);
        } else {
            back_up(walk);
        }
    }
    int leaf = walk.node > 0 ? walk.node - walk.leaf_count : -1;
    if (leaf >= 0) back_up(walk);
    return leaf;
}
