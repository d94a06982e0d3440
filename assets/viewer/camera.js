// Where the page looks from, and the uniforms of a view. Angles are in degrees, and z is up.

const dot = (one, other) => one[0] * other[0] + one[1] * other[1] + one[2] * other[2];
const scaled = (vector, factor) => vector.map((value) => value * factor);
const plus = (one, other, factor = 1) => one.map((value, axis) => value + factor * other[axis]);
const mixed = (first, last, part) => first.map((value, at) => mix(value, last[at], part));
const columnsFirst = (rows) => [0, 1, 2, 3].flatMap((column) => rows.map((row) => row[column]));

// Right, up and back, for a camera or a light in this direction.
function axesToward(azimuth, elevation) {
  const [east, north, level, high] = [azimuth, elevation].flatMap((angle) => [
    Math.cos((angle * Math.PI) / 180),
    Math.sin((angle * Math.PI) / 180),
  ]);
  return [[east, north, 0], [-north * high, east * high, level], [north * level, -east * level, high]];
}

const viewRows = (axes, origin) => axes.map((axis) => [...axis, -dot(axis, origin)]);

function lightUniforms(axes, sphere, side) {
  const rows = viewRows(axes, sphere).map((row, at) => scaled(row, (at === 2 ? -1 : 1) / sphere[3]));
  return { to_screen: columnsFirst([...rows, [0, 0, 0, 1]]), eye: [...axes[2], 0], magnification: side / (2 * sphere[3]) };
}

function viewUniforms({ axes, target, distance, slope, orthographic, sphere }, size) {
  const origin = plus(target, axes[2], distance), slopes = [(slope * size[0]) / size[1], slope];
  const [right, up, back] = viewRows(axes, origin), one = [0, 0, 0, 1];
  const span = 2 * (Math.hypot(...plus(target, sphere, -1)) + sphere[3]) + 4 * distance;
  const near = orthographic ? distance - span : distance / 100, scale = orthographic ? distance : 1;
  const depthRows = orthographic
    ? [scaled(plus(back, one, distance), -1 / span), one]
    : [scaled(plus(back, one, 2 * near), -1), scaled(back, -1)];
  return {
    to_screen: columnsFirst([scaled(right, 1 / slopes[0] / scale), scaled(up, 1 / slope / scale), ...depthRows]),
    eye: orthographic ? [...axes[2], 0] : [...origin, 1],
    magnification: size[1] / (2 * slope * scale),
    view_origin: origin,
    view_right: scaled(axes[0], slopes[0]),
    view_up: scaled(axes[1], slope),
    view_ahead: scaled(axes[2], -1),
    near,
    focus: distance,
    tile: [0, 0, ...size],
    picture_size: size,
  };
}

// The view in the ground, with left and right swapped so that faces keep their winding.
function mirroredUniforms({ to_screen, eye }) {
  return {
    to_screen: to_screen.map((value, at) => value * (at % 4 === 0 ? -1 : 1) * (at >> 2 === 2 ? -1 : 1)),
    eye: eye.map((value, axis) => (axis === 2 ? -value : value)),
  };
}

// What the user has done to the grammar's view, which itself depends on the screen's shape and on the step.
class Camera {
  constructor(staging) {
    this.staging = staging;
    this.reset();
  }

  reset() {
    const { azimuth, elevation } = this.staging.camera;
    Object.assign(this, { azimuth, elevation, zoom: 1, offset: [0, 0, 0] });
  }

  orbit(azimuth, elevation) {
    this.azimuth += azimuth;
    this.elevation = clamp(this.elevation + elevation, -90, 90);
  }

  // In halves of the picture's height.
  pan(right, up) {
    const { axes, distance, slope } = this.view;
    this.offset = plus(plus(this.offset, axes[0], right * slope * distance), axes[1], up * slope * distance);
  }

  // The point that is so far from the middle stays where it is.
  zoomBy(factor, right = 0, up = 0) {
    factor = clamp(this.zoom * factor, 0.005, 30) / this.zoom;
    this.pan(right * (1 - factor), up * (1 - factor));
    this.zoom *= factor;
    this.view.distance *= factor;
  }

  update(step, aspect) {
    const { camera, views, narrownesses } = this.staging;
    const time = between(views.map((view) => view.step), step), shape = between(narrownesses, 1 / aspect);
    const [first, last] = [views[time.before], views[time.after]];
    // The distance is linear in the screen's narrowness, and the target in its width.
    const byWidth = Math.min(shape.part * narrownesses[shape.after] * aspect, 1);
    const framing = ({ framings }) =>
      framings[shape.before].map((value, at) => mix(value, framings[shape.after][at], at < 3 && shape.part < 1 ? byWidth : shape.part));
    const [x, y, z, distance] = mixed(framing(first), framing(last), time.part);
    this.view = {
      ...camera,
      azimuth: this.azimuth,
      elevation: this.elevation,
      axes: axesToward(this.azimuth, this.elevation),
      target: plus([x, y, z], this.offset),
      distance: distance * this.zoom,
      sphere: mixed(first.sphere, last.sphere, time.part),
    };
    return this.view;
  }
}
