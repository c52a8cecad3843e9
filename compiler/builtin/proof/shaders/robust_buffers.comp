#version 460
// With robustBufferAccess2, each access is in or out of bounds by itself, whatever its neighbours are. The MODEL checks
// every index. Runs of neighbours cross both ends of each buffer, by lane and by workgroup.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly buffer Words { uint words[21]; };
layout(binding = 1) readonly buffer Pairs { uvec2 pairs[9]; };
layout(binding = 2) uniform Vectors { uvec4 vectors[3]; };
layout(binding = 3) buffer Written { uint written[126]; };
layout(binding = 4) buffer Results { uvec4 by_lane[128], of_pairs[128], by_group[128], at_end[128], of_vectors[128]; };

#ifdef MODEL
#define READ(array, index) (uint(index) < array.length() ? array[min(uint(index), array.length() - 1)] : array[0] * 0)
#define WRITE(array, index, value) if (uint(index) < array.length()) array[index] = value
#else
#define READ(array, index) array[index]
#define WRITE(array, index, value) array[index] = value
#endif
#define FOUR(i) uvec4(READ(words, i), READ(words, i + 1), READ(words, i + 2), READ(words, i + 3))

void main() {
  int lane = int(id & 31) - 5, group = int(gl_WorkGroupID.x) - 2;
  by_lane[id] = FOUR(lane);
  of_pairs[id] = uvec4(READ(pairs, lane), READ(pairs, lane + 1));
  by_group[id] = FOUR(group);
  at_end[id] = FOUR(group + 21);
  of_vectors[id] = READ(vectors, group) + READ(vectors, group + 1) + READ(vectors, group + 2) + READ(vectors, group + 4);

  int first = int(id) * 4 - 1;
  WRITE(written, first, id);
  WRITE(written, first + 1, id + 1000);
  WRITE(written, first + 2, id + 2000);
  WRITE(written, first + 3, id + 3000);
}
