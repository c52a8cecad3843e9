// Two triangles that halve the target, with varyings that interpolate without rounding.
layout(location = 0) out vec2 slope;
layout(location = 1) flat out uint flat_word;
void main() {
  const vec2 corners[6] = {vec2(-1, -1), vec2(1, -1), vec2(-1, 1), vec2(1, 1), vec2(1, -1), vec2(-1, 1)};
  gl_Position = vec4(corners[gl_VertexIndex % 6], 0.5, 1);
  slope = vec2(gl_VertexIndex * 5 % 8, gl_VertexIndex * 3 % 7 - 4);
  flat_word = 0x9e3779b9u * uint(gl_VertexIndex);
}
