// The solids and scents at any time of the recorded growth. A frame is a recorded step; things glide between two.

const NONE = -1;

const mix = (first, last, part) => first + (last - first) * part;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The places in a rising list on either side of a value, and how far it is from the one to the other.
function between(rising, value) {
  const found = rising.findIndex((each) => each >= value);
  const after = found === NONE ? rising.length - 1 : found;
  const before = rising[after] > value && after > 0 ? after - 1 : after;
  return { before, after, part: before === after ? 1 : (value - rising[before]) / (rising[after] - rising[before]) };
}

// For each thing of a table, its row at a frame, or NONE.
function rowsAt({ starts, first, past }, frame) {
  const rows = new Int32Array(starts.length);
  for (let thing = 0; thing < starts.length; thing++) {
    let low = starts[thing];
    let high = (thing + 1 < starts.length ? starts[thing + 1] : first.length) - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (past[middle] <= frame) low = middle + 1;
      else high = middle;
    }
    rows[thing] = first[low] <= frame && frame < past[low] ? low : NONE;
  }
  return rows;
}

class SolidGrowth {
  constructor({ steps, solids }, { groups, period }) {
    Object.assign(this, { steps, solids, period, groupCount: groups.length });
    this.sizes = solids.octaves.map((octaves) => Float32Array.from(octaves, (octave) => 2 ** octave));
    this.longest = this.sizes[0].map((size, row) => Math.max(size, this.sizes[1][row], this.sizes[2][row]));
    solids.octaves = null;
  }

  // Fills a table as instance.glsl reads it. In each group, the solids that are longer than `small` come first.
  fill(table, step, small) {
    const { before, after, part } = between(this.steps, step);
    const { group, birth } = this.solids;
    if (this.frames?.before !== before || this.frames?.after !== after) {
      const last = rowsAt(this.solids, after);
      this.frames = { before, after, first: before === after ? last : rowsAt(this.solids, before), last };
    }
    const { first, last } = this.frames;
    const shown = new Int32Array(first.length);
    const batches = Array.from({ length: this.groupCount }, () => ({ first: 0, count: 0, large: 0, small: 0 }));
    const swelling = (row) => {
      const isNew = birth[row] > this.steps[before];
      return isNew ? clamp(step - birth[row] + 1, 0, 1) : part;
    };
    for (let thing = 0; thing < first.length; thing++) {
      const from = first[thing], to = last[thing];
      if (from === NONE) shown[thing] = to !== NONE && swelling(to) > 0 ? to : NONE;
      else shown[thing] = to === NONE || part < 0.5 ? from : to;
      if (shown[thing] !== NONE) batches[group[shown[thing]]].count++;
    }
    let total = 0;
    for (const batch of batches) [batch.first, total] = [total, total + batch.count];
    const texels = table.reserve(4 * total);
    for (let thing = 0; thing < first.length; thing++) {
      const row = shown[thing], from = first[thing], to = last[thing];
      if (row === NONE) continue;
      const batch = batches[group[row]];
      const at = 16 * (batch.first + (this.longest[row] > small ? batch.large++ : batch.count - ++batch.small));
      if (from === NONE) this.write(texels, at, to, to, 1, swelling(to));
      else if (to === NONE) this.write(texels, at, from, from, 1, 1 - part);
      else this.write(texels, at, from, to, part, 1);
      texels[at + 15] = group[row];
    }
    table.upload();
    return batches;
  }

  write(texels, at, from, to, part, scale) {
    const { center, orientation, color } = this.solids;
    for (let axis = 0; axis < 3; axis++) {
      let start = center[axis][from], end = center[axis][to];
      if (this.period) {
        // What has wrapped round the world does not cross it.
        const laps = Math.round((end - start) / this.period[axis]) * this.period[axis] || 0;
        if (part < 0.5) end -= laps;
        else start += laps;
      }
      texels[at + axis] = mix(start, end, part);
      texels[at + 8 + axis] = scale * mix(this.sizes[axis][from], this.sizes[axis][to], part);
      texels[at + 12 + axis] = mix(color[axis][from], color[axis][to], part);
    }
    let alike = 0, squares = 0;
    for (let axis = 0; axis < 4; axis++) alike += orientation[axis][from] * orientation[axis][to];
    for (let axis = 0; axis < 4; axis++) {
      const value = mix(alike < 0 ? -orientation[axis][from] : orientation[axis][from], orientation[axis][to], part);
      texels[at + 4 + axis] = value;
      squares += value * value;
    }
    const length = Math.sqrt(squares);
    for (let axis = 0; axis < 4; axis++) texels[at + 4 + axis] /= length;
  }
}

function overlaysAt({ steps, layers }, step) {
  const { before, after, part } = between(steps, step);
  return layers[after].map((layer, index) => {
    const earlier = layers[before][index]?.cover;
    if (before === after || earlier?.length !== layer.cover.length) return layer;
    const cover = new Uint8Array(earlier.length);
    for (let cell = 0; cell < cover.length; cell++) cover[cell] = mix(earlier[cell], layer.cover[cell], part) + 0.5;
    return { ...layer, cover };
  });
}
