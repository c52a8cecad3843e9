#version 460
layout(local_size_x = 5, local_size_y = 7, local_size_z = 3) in;
layout(binding = 0) buffer Results { uvec4 ids[]; };

uint packed(uvec3 id) { return id.x | id.y << 8 | id.z << 16; }

void main() {
  uint group = (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  ids[group * 105 + gl_LocalInvocationIndex] =
      uvec4(packed(gl_LocalInvocationID), packed(gl_GlobalInvocationID), packed(gl_WorkGroupSize), ids.length());
}
