#version 460
// In the first workgroup, each guard keeps a load from reading below its buffer. Its neighbour is within bounds.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Starts { uint starts[8]; };
layout(binding = 1) readonly buffer Values { uint values[128]; };
layout(binding = 2) buffer Results { uint own[128], previous[128], sums[128]; };

void main() {
  uint group = gl_WorkGroupID.x, id = gl_GlobalInvocationID.x;
  own[id] = starts[group];
  if (group > 0) previous[id] = starts[group - 1];

  uint sum = values[id];
  for (uint i = 0; i < id; ++i) sum = 3 * sum + values[id - 1];
  sums[id] = sum;
}
