// The strands of one kind at any time of the recorded growth. Between two frames they have the later one's links.

const POINT = 7; // numbers: centre, radius and colour
const SMOOTH_JOINT = Math.cos((35 * Math.PI) / 180);
const MOST_BRANCHES = 8;
const BURIED = 0.99; // of its radius: a branch's first ball would flicker through the strand that it leaves

class StrandGrowth {
  constructor({ points, segments }, steps, wraps) {
    Object.assign(this, { points, segments, steps, wraps });
  }

  pointsAt(frame) {
    const { center, octaves, color } = this.points;
    const rows = rowsAt(this.points, frame), values = new Float32Array(POINT * rows.length);
    rows.forEach((row, point) => {
      if (row === NONE) return;
      values[POINT * point + 3] = 2 ** octaves[row];
      for (let axis = 0; axis < 3; axis++) {
        values[POINT * point + axis] = center[axis][row];
        values[POINT * point + 4 + axis] = color[axis][row];
      }
    });
    return { rows, values };
  }

  prepare(before, after) {
    const rows = rowsAt(this.segments, after).filter((row) => row !== NONE);
    const ends = new Int32Array(2 * rows.length).map((_, end) => this.segments.ends[end & 1][rows[end >> 1]]);
    const last = this.pointsAt(after).values;
    // The ends at each point, as linked lists.
    const heads = new Int32Array(last.length / POINT).fill(NONE), nexts = new Int32Array(ends.length);
    ends.forEach((point, end) => {
      nexts[end] = heads[point];
      heads[point] = end;
    });
    const graph = { ends, heads, nexts };
    const first = before === after ? last : startsOf(this.pointsAt(before), last, graph);
    this.frames = { before, after, ends, first, last, ...jointsOf(last, graph) };
  }

  // Fills a table as strand.glsl reads it.
  fill(table, step) {
    let { before, after, part } = between(this.steps, step);
    if (this.wraps) before = after = part < 0.5 ? before : after; // they are cut anew at each step
    if (this.frames?.before !== before || this.frames?.after !== after) this.prepare(before, after);
    const { ends, first, last, tangents, isBuried } = this.frames;
    const texels = table.reserve(3 * ends.length);
    let thickest = 0;
    for (let end = 0; end < ends.length; end++) {
      const point = POINT * ends[end], at = 24 * (end >> 1) + 4 * (end & 1);
      for (let axis = 0; axis < 4; axis++) {
        texels[at + axis] = mix(first[point + axis], last[point + axis], part);
        texels[at + 8 + axis] = axis < 3 ? mix(first[point + 4 + axis], last[point + 4 + axis], part) : 0;
        texels[at + 16 + axis] = tangents[4 * end + axis];
      }
      if (isBuried[end]) texels[at + 3] *= BURIED;
      thickest = Math.max(thickest, 2 * texels[at + 3]);
    }
    table.upload();
    return { count: ends.length / 2, thickest };
  }
}

// A new point moves out from the nearest older one along its strand. A wholly new strand swells where it is.
function startsOf({ rows, values }, last, { ends, heads, nexts }) {
  const isPlaced = rows.map((row) => row !== NONE), queue = [];
  ends.forEach((point, end) => isPlaced[point] && !isPlaced[ends[end ^ 1]] && queue.push(point));
  for (const point of queue) {
    for (let end = heads[point]; end !== NONE; end = nexts[end]) {
      const other = ends[end ^ 1];
      if (isPlaced[other]) continue;
      isPlaced[other] = 1;
      values.copyWithin(POINT * other, POINT * point, POINT * (point + 1));
      queue.push(other);
    }
  }
  for (const point of ends) {
    if (isPlaced[point]) continue;
    for (let at = 0; at < POINT; at++) values[POINT * point + at] = at === 3 ? 0 : last[POINT * point + at];
  }
  return values;
}

// Two segments that run on into each other share a tangent and a lean, so that they are shaded as one tube.
function jointsOf(values, { ends, heads, nexts }) {
  const away = new Float32Array(4 * ends.length); // from each end: the heading, and how fast the radius shrinks
  for (let end = 0; end < ends.length; end++) {
    const own = POINT * ends[end], other = POINT * ends[end ^ 1];
    let squares = 1e-30;
    for (let axis = 0; axis < 3; axis++) squares += (values[other + axis] - values[own + axis]) ** 2;
    const length = Math.sqrt(squares);
    for (let axis = 0; axis < 3; axis++) away[4 * end + axis] = (values[other + axis] - values[own + axis]) / length;
    away[4 * end + 3] = clamp((values[own + 3] - values[other + 3]) / length, -0.95, 0.95);
  }
  const tangents = new Float32Array(4 * ends.length), isBuried = new Uint8Array(ends.length);
  for (let end = 0; end < ends.length; end++) {
    let partner = NONE, best = SMOOTH_JOINT, seen = 0;
    for (let other = heads[ends[end]]; other !== NONE && seen++ < MOST_BRANCHES; other = nexts[other]) {
      let straightness = 0;
      for (let axis = 0; axis < 3; axis++) straightness -= away[4 * end + axis] * away[4 * other + axis];
      if (straightness > best && away[4 * end + 3] + away[4 * other + 3] < 0.6) [partner, best] = [other, straightness];
    }
    isBuried[end] = partner === NONE && seen > 2;
    for (let axis = 0; axis < 4 && partner !== NONE; axis++) {
      const sum = (away[4 * end + axis] - away[4 * partner + axis]) * (end & 1 ? -1 : 1);
      tangents[4 * end + axis] = sum / (axis < 3 ? Math.sqrt(2 + 2 * best) : 2);
    }
  }
  return { tangents, isBuried };
}
