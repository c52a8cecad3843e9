// Positions in a target of 64 by 32 pixels, for a run of vertices within one row. Each point, and each line or triangle
// of a strip, covers just one pixel: that of its first vertex, or of its second if it is a triangle.
vec4 place_of(uint index, uint corners) {
  vec2 within = corners == 3u ? vec2(0.5, index & 1u) : vec2(corners == 2u ? 0.25 : 0.5, 0.5);
  return vec4((vec2(index % 64u, index / 64u) + within) / vec2(32, 16) - 1.0, 0.5, 1);
}
