#version 460
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(buffer_reference) buffer Link;
layout(buffer_reference, buffer_reference_align = 16) buffer Link { uvec4 values; Link next; uint16_t tag; uint8_t flag; uint count; };
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Words { uint words[]; };
layout(binding = 0) buffer Heap { uint heap[4096]; };
layout(binding = 1) buffer Results { Words stored; uint sums[128]; };
layout(push_constant) uniform Push { Link links; Words constants; };

void main() {
  // The first 1,024 words are only read. After them each invocation has two links.
  Link own = links + (128 + 2 * id), second = Link(uint64_t(own) + 32);
  own.next = second;
  own.values = own.values.wxyz + constants.words[gl_WorkGroupID.x + 600] + stored.words[id * 3];
  own.next.tag += uint16_t(own.flag);
  uint sum = atomicAdd(second.count, id) + atomicMax(second.values.y, 77);
  Link at = (id & 1) != 0 ? own : second;
  for (uint i = 0; i < id % 3; ++i) at = uint64_t(at) == uint64_t(own) ? at.next : at - 1;
  sums[id] = sum + at.values.z + uint(uint64_t(at) - uint64_t(links)) + Words(uvec2(constants) + uvec2(8, 0)).words[5];
  own.next = Link(0ul);
}
