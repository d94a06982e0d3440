// Plays the growth, and decides when and how finely to draw. What moves is drawn as finely as the device keeps up with.

const MOVING = [
  { scale: 2, isDraft: false },
  { scale: 1.5, isDraft: false },
  { scale: 1, isDraft: false },
  { scale: 1, isDraft: true },
  { scale: 0.5, isDraft: true },
];
const SLOW = 55, QUICK = 40, REST = 160; // milliseconds
const MOST_PIXELS = 8.5e6;
const PIXEL_ROWS = 180; // of the pixel look
const MOST_WITH_MOVING_SKY = 4000; // solids and segments

class Viewer {
  constructor(canvas, staging, things, overlays, { onChange, onFailure }) {
    const strands = things.strands.map((each) => new StrandGrowth(each, things.steps, Boolean(staging.period)));
    Object.assign(this, { canvas, staging, onChange, onFailure, steps: things.steps, camera: new Camera(staging) });
    Object.assign(this, { step: this.steps.at(-1), speed: 1, isPlaying: false, level: 3, finest: 0, trend: 0 });
    this.growth = { solids: new SolidGrowth(things, staging), strands, overlays };
    this.camera.update(this.step, 1);
    this.setUpGraphics();
    canvas.style.imageRendering = staging.look.isFlat ? "pixelated" : "auto";
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.setUpGraphics();
      this.changed();
    });
    new ResizeObserver(() => this.changed()).observe(canvas);
  }

  setUpGraphics() {
    this.graphics = new Graphics(this.canvas, this.staging);
    this.scene = new Scene(this.graphics, this.staging, this.growth);
    this.renderer = new Renderer(this.graphics, this.scene, this.staging.look);
    this.pending = null;
  }

  changed() {
    Object.assign(this, { isStale: true, isRefined: false, changedAt: performance.now() });
    this.canvas.setAttribute("aria-busy", true);
    this.onChange(this);
    this.request();
  }

  request() {
    this.requested ||= requestAnimationFrame(() => {
      this.requested = 0;
      try {
        this.tick(performance.now());
      } catch (error) {
        this.onFailure(error);
      }
    });
  }

  goTo(step) {
    Object.assign(this, { step, isPlaying: false });
    this.changed();
  }

  goBy(frames) {
    const { before, after } = between(this.steps, this.step);
    this.goTo(this.steps[clamp((frames > 0 ? before : after) + frames, 0, this.steps.length - 1)]);
  }

  toggle() {
    if (this.isPlaying) return this.goTo(this.steps[between(this.steps, this.step).after]);
    if (this.step >= this.steps.at(-1)) this.step = this.steps[0];
    Object.assign(this, { isPlaying: true, playedAt: performance.now() });
    this.changed();
  }

  tick(now) {
    const { gl } = this.graphics;
    if (gl.isContextLost()) return;
    if (this.pending) {
      // Frames must not queue up on a slow device.
      if (gl.getSyncParameter(this.pending.fence, gl.SYNC_STATUS) !== gl.SIGNALED) return this.request();
      gl.deleteSync(this.pending.fence);
      if (this.pending.isMoving) this.adapt(now - this.pending.at);
      this.pending = null;
    }
    if (this.isPlaying) {
      const last = this.steps.at(-1), seconds = Math.min(now - this.playedAt, 500) / 1000;
      this.step = Math.min(this.step + (seconds * this.speed * last) / this.staging.seconds, last);
      Object.assign(this, { playedAt: now, isPlaying: this.step < last });
      this.changed();
    }
    if (this.isRefined) return this.canvas.setAttribute("aria-busy", false);
    if (this.isStale || now - this.changedAt > REST) {
      this.draw(this.isStale);
      this.pending = { fence: gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0), at: now, isMoving: this.isStale };
      gl.flush();
      Object.assign(this, { isRefined: !this.isStale, isStale: false });
    }
    this.request();
  }

  // A level that has proved too slow is not tried again, or the picture would flicker between two.
  adapt(milliseconds) {
    if (milliseconds > SLOW) this.trend = Math.max(this.trend, 0) + 1;
    else this.trend = milliseconds < QUICK ? Math.min(this.trend, 0) - 1 : 0;
    if (this.trend >= 4) this.finest = this.level = Math.min(this.level + 1, MOVING.length - 1);
    else if (this.trend <= -3) this.level = Math.max(this.level - 1, this.finest);
    else return;
    this.trend = 0;
  }

  draw(isMoving) {
    const { canvas, graphics, scene } = this, { isFlat } = this.staging.look;
    const shown = [canvas.clientWidth || 1, canvas.clientHeight || 1], longest = Math.max(...shown);
    const { scale, isDraft } = isMoving ? MOVING[this.level] : { scale: clamp(devicePixelRatio, 2, 3), isDraft: false };
    const allowed = Math.min(scale, Math.sqrt(MOST_PIXELS / shown[0] / shown[1]), graphics.largestSide / longest);
    const factor = isFlat ? 1 / Math.max(1, Math.round(Math.min(...shown) / PIXEL_ROWS)) : allowed;
    const size = shown.map((side) => Math.ceil(side * factor - 1e-6));
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    scene.show(this.step);
    this.renderer.draw(this.camera.update(this.step, shown[0] / shown[1]), size, {
      isDraft,
      withSky: !isMoving || (this.level === 0 && scene.count <= MOST_WITH_MOVING_SKY),
      samples: Math.max(1, Math.round(factor / devicePixelRatio)),
      shadowSide: Math.min(longest > 1365 ? 4096 : 2048, graphics.largestSide),
    });
  }
}
