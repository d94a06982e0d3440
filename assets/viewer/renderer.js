// The passes of render/renderer.py, with the same shaders: shadow maps, surfaces, scents, bloom, occlusion and light.

// The ranges of opacity that a pass draws.
const OPAQUE = [1, 1], TRANSLUCENT = [1e-6, 1 - 1e-6], MOSTLY_OPAQUE = [0.5, 1], VISIBLE = [1e-6, 1];
const SKY_COLUMNS = 8, SKY_ROWS = 4, SKY_SIDE = 320, MOST_IN_SKY_MAPS = 200000;
const SKY_AXES = Array.from({ length: SKY_COLUMNS * SKY_ROWS }, (_, index) =>
  axesToward(index * 137.50776, (Math.asin((index + 0.5) / (SKY_COLUMNS * SKY_ROWS)) * 180) / Math.PI),
);
const BLOOM_SIDE = 480;
const WHOLE_SCREEN = { vertices: [[-1, 3, -1], [-1, -1, 3], [0, 0, 0]], triangles: [0, 1, 2] };

class Renderer {
  constructor(graphics, scene, look) {
    Object.assign(this, { graphics, scene, look, screen: graphics.mesh(WHOLE_SCREEN), sun: {}, sky: {} });
    this.casters = look.isFlat ? VISIBLE : MOSTLY_OPAQUE;
  }

  // A draft has hard shadows and no occlusion. Without `withSky`, changed solids get only screen-space occlusion.
  draw(view, size, { isDraft, withSky, samples, shadowSide }) {
    const { graphics, scene, look } = this, { gl } = graphics;
    const camera = viewUniforms(view, size), half = size.map((side) => (side + 1) >> 1);
    const isAbove = view.orthographic ? view.elevation >= 0 : camera.view_origin[2] > 0;
    const inputs = { ...look.uniforms, ...camera, samples, has_ground: look.hasGround && isAbove };
    const { mirrors, glow, scent_glow, fog, light_count } = inputs;
    Object.assign(inputs, this.shadows(view, shadowSide, isDraft, withSky && !isDraft && !look.isFlat));
    const surfaces = (prefix, seen, opacities) => {
      const textures = graphics.drawInto(`${prefix}surfaces`, size, [gl.RGBA8, gl.RGBA16F, gl.DEPTH_COMPONENT24]);
      scene.draw(seen, opacities, isDraft);
      ["colors", "normals", "depths"].forEach((name, at) => (inputs[prefix + name] = textures[at]));
    };
    const pass = (name, fragment, pixels, filter, levels) => {
      const [texture] = graphics.drawInto(name, pixels, [gl.RGBA16F], filter, levels);
      graphics.draw(["screen.vert", fragment], inputs, this.screen);
      inputs[name] = texture;
    };
    surfaces("", camera, look.isFlat ? VISIBLE : OPAQUE);
    const hasTranslucent = scene.uses((_, opacity) => opacity > 0 && opacity < 1) && !look.isFlat;
    if (hasTranslucent) surfaces("translucent_", camera, TRANSLUCENT);
    if (mirrors[0] && !look.isFlat) surfaces("mirrored_", { ...camera, ...mirroredUniforms(camera) }, MOSTLY_OPAQUE);
    this.scents(inputs, size, half);
    for (const name of ["colors", "normals", "depths", "ground_overlays"]) inputs[`whole_${name}`] = inputs[name];
    const blooms = (glow[0] && scene.uses((kind) => kind > 0.75)) || (scent_glow[0] && scene.overlays.length);
    if (blooms && !look.isFlat) {
      const small = size.map((side) => Math.max(1, Math.round(side * Math.min(1, BLOOM_SIDE / Math.max(...size)))));
      pass("emission", "emission.frag", small, gl.LINEAR, 1 + Math.floor(Math.log2(Math.max(...small))));
      gl.bindTexture(gl.TEXTURE_2D, inputs.emission.handle);
      gl.generateMipmap(gl.TEXTURE_2D);
      pass("blurred_emission", "bloom.frag", small, gl.LINEAR);
    }
    if (!isDraft && !look.isFlat) {
      pass("noisy_occlusion", "ambient_occlusion.frag", half);
      pass("ambient_occlusion", "bilateral_blur.frag", half);
    }
    const macros = {
      DRAFT: isDraft,
      METAL: scene.uses((kind) => kind > 0.25 && kind < 0.75),
      BLOOM: blooms,
      GROUND_OVERLAYS: scene.overlays.length,
      BACKGROUND: look.hasBackground,
      MIRRORS: mirrors[0],
      TRANSLUCENT: hasTranslucent,
      LAYERS: hasTranslucent || inputs.has_volumes || mirrors[0] || fog[0] || light_count[0] > 1,
    };
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, ...size);
    const defined = Object.keys(macros).filter((macro) => macros[macro]);
    graphics.draw(["screen.vert", look.isFlat ? "flat.frag" : "light.frag", ...defined], inputs, this.screen);
  }

  // The maps do not depend on the camera, so they are kept while it turns.
  shadows({ azimuth, sphere }, side, isDraft, withSky) {
    const { graphics, scene } = this, { gl } = graphics;
    const lights = this.look.lights.map(([own, elevation, turns]) => axesToward(own + (turns ? azimuth : 0), elevation));
    const key = String([scene.revision, lights[0], side]);
    if (this.sun.key !== key || (this.sun.isDraft && !isDraft)) {
      const pixels = isDraft ? side / 2 : side;
      const [depths] = graphics.drawInto("sun", [pixels, pixels], [gl.DEPTH_COMPONENT24]);
      scene.draw(lightUniforms(lights[0], sphere, pixels), this.casters, isDraft);
      this.sun = { key, isDraft, depths };
    }
    if (withSky && this.sky.revision !== scene.revision && scene.count <= MOST_IN_SKY_MAPS) {
      const [depths] = graphics.drawInto("sky", [SKY_COLUMNS * SKY_SIDE, SKY_ROWS * SKY_SIDE], [gl.DEPTH_COMPONENT24]);
      SKY_AXES.forEach((axes, at) => {
        gl.viewport((at % SKY_COLUMNS) * SKY_SIDE, Math.floor(at / SKY_COLUMNS) * SKY_SIDE, SKY_SIDE, SKY_SIDE);
        scene.draw(lightUniforms(axes, sphere, SKY_SIDE), this.casters, true);
      });
      this.sky = { revision: scene.revision, depths };
    }
    return {
      light_directions: [0, 1, 2, 3].flatMap((at) => [...(lights[at]?.[2] ?? [0, 0, 0]), 0]),
      sun_right: lights[0][0],
      sun_up: lights[0][1],
      sun: lights[0][2],
      bounding_sphere: sphere,
      sun_depths: this.sun.depths,
      sky_depths: this.sky.depths,
      has_sky: this.sky.revision === scene.revision,
    };
  }

  scents(inputs, size, half) {
    const { graphics, scene } = this, { gl } = graphics;
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    if (scene.overlays.length) [inputs.ground_overlays] = graphics.drawInto("overlays", size, [gl.RGBA16F]);
    for (const { corners, cover, color } of scene.overlays) {
      const values = { ...inputs, corners: corners.flat(), cover, color };
      graphics.draw(["ground_overlay.vert", "ground_overlay.frag"], values, scene.square);
    }
    inputs.has_volumes = scene.volumes.length > 0;
    if (inputs.has_volumes) [inputs.volumes] = graphics.drawInto("volumes", half, [gl.RGBA16F], gl.LINEAR);
    for (const { corners: [low, high], cover, color } of scene.volumes) {
      graphics.draw(["screen.vert", "volume.frag"], { ...inputs, low, high, cover, color }, this.screen);
    }
    gl.disable(gl.BLEND);
  }
}
