// Reads what export/web/packing.py writes: JSON in which each column of numbers becomes an array.

function unpackColumn(bytes, [start, count, planes, order, low, step]) {
  const whole = new Int32Array(count);
  for (let plane = 0; plane < planes; plane++) {
    const offset = start + plane * count;
    for (let row = 0; row < count; row++) whole[row] |= bytes[offset + row] << (8 * plane);
  }
  for (let row = 0; row < count; row++) whole[row] = (whole[row] >>> 1) ^ -(whole[row] & 1);
  for (let pass = 0; pass < order; pass++) {
    for (let row = 1; row < count; row++) whole[row] += whole[row - 1];
  }
  let most = 0;
  for (let row = 0; row < count; row++) most = Math.max(most, whole[row]);
  const areBytes = step === 1 && low >= 0 && low + most < 256;
  const values = areBytes ? new Uint8Array(count) : new Float32Array(count);
  for (let row = 0; row < count; row++) values[row] = (whole[row] + low) * step;
  return values;
}

async function unpack(base64) {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) deflated[at] = text.charCodeAt(at);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const headLength = new DataView(buffer).getUint32(0, true);
  const head = new TextDecoder().decode(new Uint8Array(buffer, 4, headLength));
  const bytes = new Uint8Array(buffer, 4 + headLength);
  return JSON.parse(head, (key, value) => (Array.isArray(value?.column) ? unpackColumn(bytes, value.column) : value));
}
