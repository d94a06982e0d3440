// Turning, moving and zooming the view by mouse, touch and keys.

const DEGREES_A_PIXEL = 0.35, KEY_TURN = 6, KEY_PAN = 0.08, KEY_ZOOM = 1.15;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1 / KEY_ZOOM, "=": 1 / KEY_ZOOM, "-": KEY_ZOOM, _: KEY_ZOOM };

function listenForGestures(canvas, camera, changed) {
  const pointers = new Map();
  // From the middle of the picture, in halves of its height.
  const placeOf = ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [(2 * (clientX - left) - width) / height, 1 - (2 * (clientY - top)) / height];
  };
  const grip = () => {
    const [one, other = one] = pointers.values();
    return { middle: mixed(one, other, 0.5), gap: Math.hypot(...plus(one, other, -1)) };
  };
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
  });
  for (const name of ["pointerup", "pointercancel"]) canvas.addEventListener(name, (event) => pointers.delete(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, placeOf(event));
    const after = grip(), back = plus(before.middle, after.middle, -1);
    if (pointers.size > 1 || event.shiftKey || event.buttons > 1) camera.pan(...back);
    else camera.orbit(...scaled(back, (DEGREES_A_PIXEL * canvas.clientHeight) / 2));
    if (before.gap && after.gap) camera.zoomBy(before.gap / after.gap, ...after.middle);
    changed();
  });
  canvas.addEventListener("wheel", (event) => {
    // Within another page, the wheel scrolls that page until the picture is clicked.
    if (window.top !== window && !document.hasFocus()) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 6 : 1);
    camera.zoomBy(Math.exp(clamp(pixels / 700, -0.5, 0.5)), ...placeOf(event));
    changed();
  }, { passive: false });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
}

// Returns whether the key is one that moves the camera.
function steerByKey(camera, { key, shiftKey }) {
  if (key in ARROWS && shiftKey) camera.pan(...scaled(ARROWS[key], -KEY_PAN));
  else if (key in ARROWS) camera.orbit(...scaled(ARROWS[key], -KEY_TURN));
  else if (key in ZOOMS) camera.zoomBy(ZOOMS[key]);
  return key in ARROWS || key in ZOOMS;
}
