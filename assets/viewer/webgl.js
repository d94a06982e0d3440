// Textures, targets, meshes and programs.

class Graphics {
  constructor(canvas, { shaders, tableWidth }) {
    const gl = canvas.getContext("webgl2", { alpha: false, depth: false, antialias: false });
    if (!gl?.getExtension("EXT_color_buffer_float") && !gl?.getExtension("EXT_color_buffer_half_float")) {
      throw new Error("This browser has no WebGL 2, or it is switched off.");
    }
    Object.assign(this, { gl, shaders, tableWidth, programs: new Map(), targets: new Map() });
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    this.largestSide = gl.getParameter(gl.MAX_TEXTURE_SIZE);
    this.blank = this.texture(gl.RGBA8, [1, 1]);
  }

  texture(format, sides, filter = this.gl.NEAREST, levels = 1) {
    const { gl } = this, kind = sides.length === 3 ? gl.TEXTURE_3D : gl.TEXTURE_2D, handle = gl.createTexture();
    gl.bindTexture(kind, handle);
    gl[sides.length === 3 ? "texStorage3D" : "texStorage2D"](kind, levels, format, ...sides);
    gl.texParameteri(kind, gl.TEXTURE_MIN_FILTER, levels > 1 ? gl.LINEAR_MIPMAP_LINEAR : filter);
    gl.texParameteri(kind, gl.TEXTURE_MAG_FILTER, filter);
    for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_WRAP_R]) {
      gl.texParameteri(kind, wrap, gl.CLAMP_TO_EDGE);
    }
    return { kind, handle, sides };
  }

  // Draws from now on into the named target, which is made anew when its size changes. Returns its textures.
  drawInto(name, size, formats, filter, levels) {
    const { gl } = this;
    let target = this.targets.get(name);
    if (String(target?.size) !== String(size)) {
      for (const texture of target?.textures ?? []) gl.deleteTexture(texture.handle);
      const textures = formats.map((format) => this.texture(format, size, filter, levels));
      target = { size, textures, buffer: target?.buffer ?? gl.createFramebuffer() };
      gl.bindFramebuffer(gl.FRAMEBUFFER, target.buffer);
      const places = formats.map((format, index) =>
        format === gl.DEPTH_COMPONENT24 ? gl.DEPTH_ATTACHMENT : gl.COLOR_ATTACHMENT0 + index,
      );
      places.forEach((place, at) => gl.framebufferTexture2D(gl.FRAMEBUFFER, place, gl.TEXTURE_2D, textures[at].handle, 0));
      const colors = places.filter((place) => place !== gl.DEPTH_ATTACHMENT);
      gl.drawBuffers(colors.length ? colors : [gl.NONE]);
      this.targets.set(name, target);
    }
    gl.bindFramebuffer(gl.FRAMEBUFFER, target.buffer);
    gl.viewport(0, 0, ...size);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    return target.textures;
  }

  // The vertices and the normals are each three columns.
  mesh({ vertices, normals = vertices, triangles }) {
    const { gl } = this, array = gl.createVertexArray();
    gl.bindVertexArray(array);
    [vertices, normals].forEach((columns, place) => {
      const rows = new Float32Array(3 * columns[0].length).map((_, at) => columns[at % 3][Math.floor(at / 3)]);
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, rows, gl.STATIC_DRAW);
      gl.enableVertexAttribArray(place);
      gl.vertexAttribPointer(place, 3, gl.FLOAT, false, 0, 0);
    });
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, Uint32Array.from(triangles), gl.STATIC_DRAW);
    return { array, corners: triangles.length };
  }

  compile(vertex, fragment, macros) {
    const { gl } = this, handle = gl.createProgram();
    const head = ["#version 300 es", ...macros.map((macro) => `#define ${macro}`), ""].join("\n");
    const stages = [gl.createShader(gl.VERTEX_SHADER), gl.createShader(gl.FRAGMENT_SHADER)];
    stages.forEach((stage, index) => {
      gl.shaderSource(stage, head + this.shaders[index ? fragment : vertex]);
      gl.compileShader(stage);
      gl.attachShader(handle, stage);
    });
    gl.bindAttribLocation(handle, 0, "p3d_Vertex");
    gl.bindAttribLocation(handle, 1, "p3d_Normal");
    gl.linkProgram(handle);
    if (!gl.getProgramParameter(handle, gl.LINK_STATUS) && !gl.isContextLost()) {
      const log = [...stages.map((stage) => gl.getShaderInfoLog(stage)), gl.getProgramInfoLog(handle)].join(" ");
      throw new Error(`This browser cannot compile ${fragment}: ${log}`);
    }
    const uniforms = Array.from({ length: gl.getProgramParameter(handle, gl.ACTIVE_UNIFORMS) }, (_, index) => {
      const { name, type } = gl.getActiveUniform(handle, index);
      return { name: name.replace("[0]", ""), type, place: gl.getUniformLocation(handle, name) };
    });
    return { handle, uniforms };
  }

  use([vertex, fragment, ...macros], values) {
    const { gl } = this, key = [vertex, fragment, ...macros].join();
    if (!this.programs.has(key)) this.programs.set(key, this.compile(vertex, fragment, macros));
    const { handle, uniforms } = this.programs.get(key);
    const widths = { [gl.FLOAT]: 1, [gl.FLOAT_VEC2]: 2, [gl.FLOAT_VEC3]: 3, [gl.FLOAT_VEC4]: 4 };
    let unit = 0;
    gl.useProgram(handle);
    for (const { name, type, place } of uniforms) {
      const value = values[name];
      if (type === gl.SAMPLER_2D || type === gl.SAMPLER_3D) {
        const texture = value ?? this.blank;
        gl.activeTexture(gl.TEXTURE0 + unit);
        gl.bindTexture(texture.kind, texture.handle);
        gl.uniform1i(place, unit++);
      } else if (value === undefined) continue;
      else if (type === gl.INT) gl.uniform1i(place, value);
      else if (type === gl.FLOAT_MAT4) gl.uniformMatrix4fv(place, false, value);
      else gl[`uniform${widths[type]}fv`](place, Array.isArray(value) ? value : [Number(value)]);
    }
  }

  draw(program, values, mesh, count = 1) {
    const { gl } = this;
    this.use(program, values);
    gl.bindVertexArray(mesh.array);
    gl.drawElementsInstanced(gl.TRIANGLES, mesh.corners, gl.UNSIGNED_INT, 0, count);
  }

  drawPoints(program, values, count) {
    this.use(program, values);
    this.gl.bindVertexArray(null);
    this.gl.drawArrays(this.gl.POINTS, 0, count);
  }
}

// Texels of four numbers, which a shader reads by their index.
class Table {
  constructor(graphics) {
    this.graphics = graphics;
  }

  reserve(count) {
    const { gl, tableWidth, largestSide } = this.graphics;
    this.rows = Math.max(1, Math.ceil(count / tableWidth));
    if (!this.texture || this.rows > this.texture.sides[1]) {
      if (this.rows > largestSide) throw new Error("This device has too little graphics memory for so many things.");
      if (this.texture) gl.deleteTexture(this.texture.handle);
      const rows = Math.min(Math.ceil(1.25 * this.rows), largestSide);
      this.texture = this.graphics.texture(gl.RGBA32F, [tableWidth, rows]);
      this.texels = new Float32Array(4 * tableWidth * rows);
    }
    return this.texels;
  }

  upload() {
    const { gl, tableWidth } = this.graphics;
    gl.bindTexture(gl.TEXTURE_2D, this.texture.handle);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, tableWidth, this.rows, gl.RGBA, gl.FLOAT, this.texels);
  }
}
