// Two triangles that face opposite ways and halve the target. Their shared edge cuts through quads, and their corners
// differ in depth and in w.
vec4 corner_position() {
  const vec2 corners[6] = {vec2(-1, -1), vec2(1, -1), vec2(-1, 1), vec2(1, 1), vec2(1, -1), vec2(-1, 1)};
  return vec4(corners[gl_VertexIndex % 6], 0.125 * (gl_VertexIndex % 6 + 1), 1) * float(1 << gl_VertexIndex % 3);
}
