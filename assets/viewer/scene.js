// The solids, strands and scents of one moment on the GPU. A draft has sprites and ribbons for what is small in a crowd.

const DRAFT_TRIANGLES = 120000;
const LARGEST_SPRITE = 1 / 25; // of the scene
const cornersOf = (count, low) => [1, 2, 4].map((bit) => Array.from({ length: count }, (_, at) => (at & bit ? 1 : 0) + low));
const BOX = {
  vertices: cornersOf(8, -0.5),
  triangles: [0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4, 2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5],
};
const squareFrom = (low) => ({ vertices: cornersOf(4, low), triangles: [0, 1, 2, 1, 3, 2] });

class Scene {
  constructor(graphics, staging, growth) {
    Object.assign(this, { graphics, growth, revision: 0, covers: [], solids: new Table(graphics) });
    const shapes = new Map();
    for (const [name, shape] of Object.entries(staging.shapes)) {
      const fine = graphics.mesh(shape.fine), coarse = shape.coarse ? graphics.mesh(shape.coarse) : fine;
      shapes.set(name, { ...shape, fine, coarse, isSphere: name === "sphere" });
    }
    this.groups = staging.groups.map(({ shape, material }) => ({ ...shapes.get(shape), material }));
    this.strands = staging.strandMaterials.map((material) => ({ material, table: new Table(graphics) }));
    this.materials = new Table(graphics);
    this.materials.reserve(this.groups.length).set(this.groups.flatMap(({ material }) => [...material, 0, 0]));
    this.materials.upload();
    [this.box, this.ribbon, this.square] = [BOX, squareFrom(-0.5), squareFrom(0)].map((mesh) => graphics.mesh(mesh));
    this.small = this.smallLength(2 * staging.views.at(-1).sphere[3] * LARGEST_SPRITE);
  }

  // The largest solids of the last step keep their meshes, within a budget of triangles.
  smallLength(most) {
    const { solids, longest, steps } = this.growth.solids;
    const rows = rowsAt(solids, steps.length - 1).filter((row) => row !== NONE);
    const segments = this.growth.strands.reduce((count, each) => count + each.segments.starts.length, 0);
    let triangles = 12 * segments;
    for (const row of rows.sort((one, other) => longest[other] - longest[one])) {
      triangles += this.groups[solids.group[row]].coarse.corners / 3;
      if (triangles > DRAFT_TRIANGLES) return Math.min(longest[row], most);
    }
    return triangles > DRAFT_TRIANGLES ? most : 0;
  }

  uses(test) {
    return [...this.groups, ...this.strands].some(({ material }) => test(...material));
  }

  show(step) {
    if (step === this.step) return;
    this.step = step;
    this.revision++;
    this.batches = this.growth.solids.fill(this.solids, step, this.small);
    this.strands.forEach((kind, at) => Object.assign(kind, this.growth.strands[at].fill(kind.table, step)));
    this.count = [...this.batches, ...this.strands].reduce((count, each) => count + each.count, 0);
    const layers = overlaysAt(this.growth.overlays, step).map((layer, at) => this.withTexture(layer, at));
    [this.overlays, this.volumes] = [2, 3].map((count) => layers.filter(({ sides }) => sides.length === count));
  }

  withTexture(layer, index) {
    const { gl } = this.graphics, { sides, cover } = layer;
    if (String(this.covers[index]?.sides) !== String(sides)) {
      if (this.covers[index]) gl.deleteTexture(this.covers[index].handle);
      this.covers[index] = this.graphics.texture(gl.R8, sides, gl.LINEAR);
    }
    const { kind, handle } = this.covers[index], upload = sides.length === 3 ? "texSubImage3D" : "texSubImage2D";
    gl.bindTexture(kind, handle);
    gl[upload](kind, 0, ...sides.map(() => 0), ...sides, gl.RED, gl.UNSIGNED_BYTE, cover);
    return { ...layer, cover: this.covers[index] };
  }

  // Draws the surfaces whose opacity is in the range.
  draw(view, opacities, isDraft) {
    const { graphics } = this, { gl } = graphics;
    const isDrawn = ([, opacity]) => opacities[0] <= opacity && opacity <= opacities[1];
    // What is traced inside a box is drawn on its far side, so that it shows when the camera is within.
    const cull = (face) => (face ? (gl.enable(gl.CULL_FACE), gl.cullFace(face)) : gl.disable(gl.CULL_FACE));
    gl.enable(gl.DEPTH_TEST);
    this.groups.forEach((group, at) => {
      const { first, count, large, small } = this.batches[at], meshes = isDraft ? large : count;
      if (!isDrawn(group.material)) return;
      const tables = { instances: this.solids.texture, materials: this.materials.texture };
      const values = { ...view, ...tables, opacities, first, breadth: group.breadth };
      const program = ["solid.vert", group.isSphere ? "sphere.frag" : "polyhedron.frag"];
      cull(group.isSphere ? gl.FRONT : !group.isTwoSided && gl.BACK);
      if (meshes) graphics.draw(program, values, isDraft ? group.coarse : group.fine, meshes);
      if (isDraft && small) {
        graphics.drawPoints(["point_sprite.vert", "point_sprite.frag"], { ...values, first: first + large }, small);
      }
    });
    for (const { material, table, count, thickest } of this.strands) {
      if (!count || !isDrawn(material)) continue;
      const values = { ...view, opacities, material, instances: table.texture, first: 0 };
      const areRibbons = isDraft && thickest <= this.small;
      cull(!areRibbons && gl.FRONT);
      if (areRibbons) graphics.draw(["ribbon.vert", "ribbon.frag"], values, this.ribbon, count);
      else graphics.draw(["strand.vert", "strand.frag"], values, this.box, count);
    }
    cull(null);
    gl.disable(gl.DEPTH_TEST);
  }
}
