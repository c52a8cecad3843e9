#version 460
// Lavapipe cannot index descriptors by lane, so its MODEL tries each in turn.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) buffer Storage { uint words[128]; uint total; } storages[3];
layout(binding = 1) uniform Uniform { uvec4 vector; } uniforms[3];
layout(binding = 2) uniform sampler2D combined[3];
layout(set = 1, binding = 0) uniform texture2D textures[3];
layout(set = 1, binding = 1) uniform sampler samplers[3];
layout(set = 1, binding = 2, r32ui) uniform uimage2D images[3];
layout(set = 3, binding = 7) buffer Results { vec4 by_lane[128], by_group[128]; };

#define USE(i, j, result) { \
    vec2 at = vec2(id & 15, id >> 4) * 0.17 - 0.3; \
    storages[i].words[id] += uniforms[j].vector.y + imageAtomicAdd(images[i], ivec2(id & 15, id >> 4), id); \
    atomicAdd(storages[j].total, id); \
    result[id] = textureLod(combined[i], at, 0) + textureLod(nonuniformEXT(sampler2D(textures[i], samplers[j])), at, 1); }

void main() {
#ifdef MODEL
#define TRY(i, j, chosen, result) if (chosen == i) USE(i, j, result)
  TRY(0, 1, id % 3, by_lane) TRY(1, 2, id % 3, by_lane) TRY(2, 0, id % 3, by_lane)
  TRY(0, 2, gl_WorkGroupID.x, by_group) TRY(1, 1, gl_WorkGroupID.x, by_group)
#else
  USE(nonuniformEXT(id % 3), nonuniformEXT((id + 1) % 3), by_lane)
  USE(gl_WorkGroupID.x, 2 - gl_WorkGroupID.x, by_group)
#endif
}
