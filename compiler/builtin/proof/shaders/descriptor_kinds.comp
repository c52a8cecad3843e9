#version 460
// A test binds these as dynamic buffers and as an inline block too. Lavapipe has eight sets, so its MODEL uses fewer.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
#ifdef MODEL
#define FAR_SET 5
#else
#define FAR_SET 13
#endif
layout(constant_id = 0) const uint count = 2;
layout(constant_id = 4) const float scale = 1;
layout(constant_id = 5) const bool doubles = false;
const uint derived = doubles ? count * 2 + 1 : count;
layout(binding = 0) uniform Inline { uvec4 vectors[4]; };
layout(binding = 1) uniform Small { uint word; } smalls[2];
layout(set = 1, binding = 3) readonly buffer Near { uint near[128]; };
layout(set = FAR_SET, binding = 0) buffer Far { uint far[128]; };
layout(push_constant) uniform Push { uint pushed[32]; };

void main() {
  uint list[derived], sum = 0;
  for (uint i = 0; i < derived; ++i) list[i] = near[(id + i) & 127];
  for (uint i = 0; i < 32; ++i) sum = sum * 3 + pushed[i];
  far[id] = list[id % derived] + vectors[id & 3].y + vectors[1].z + smalls[gl_WorkGroupID.x].word + uint(scale * 8) + sum;
}
