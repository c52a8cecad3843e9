#version 450

// Softmax over rows of 256, with one reduction for the maximum and one for the sum.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Rows { vec4 values[]; };

shared float partial[64];

float reduce(float value, bool maximum) {
  uint lane = gl_LocalInvocationID.x;
  barrier();
  partial[lane] = value;
  for (uint live = 32u; live > 0u; live >>= 1) {
    barrier();
    if (lane < live) partial[lane] = maximum ? max(partial[lane], partial[lane + live]) : partial[lane] + partial[lane + live];
  }
  barrier();
  return partial[0];
}

void main() {
  vec4 x = values[gl_GlobalInvocationID.x];
  vec4 weights = exp(x - reduce(max(max(x.x, x.y), max(x.z, x.w)), true));
  values[gl_GlobalInvocationID.x] = weights / reduce(dot(weights, vec4(1.0)), false);
}
