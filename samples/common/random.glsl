uint scramble(uint x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  return x ^ (x >> 16);
}

// In [0, 1).
float next_random(inout uint state) {
  state = state * 1664525u + 1013904223u;
  return float(scramble(state) >> 8) / 16777216.0;
}
