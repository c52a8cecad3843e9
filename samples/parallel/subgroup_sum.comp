#version 450

// Sums and counts the values above a threshold, with one atomic operation for each subgroup.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Values { uint values[]; };
layout(binding = 1) buffer Result { uint sum; uint count; };
layout(push_constant) uniform Filter { uint threshold; };

void main() {
  uint value = values[gl_GlobalInvocationID.x];
  bool passes = value > threshold;
  uint partial = subgroupAdd(passes ? value : 0u);
  uint passed = subgroupBallotBitCount(subgroupBallot(passes));
  if (subgroupElect()) {
    atomicAdd(sum, partial);
    atomicAdd(count, passed);
  }
}
