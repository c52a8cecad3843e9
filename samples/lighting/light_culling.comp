#version 450

// Each workgroup finds its tile's depth range, and which of 32 lights reach into it.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Depths { uint depths[]; };
layout(binding = 1) uniform Lights { vec4 spheres[32]; };
layout(binding = 2) writeonly buffer Tiles { uint tile_masks[]; };
layout(push_constant) uniform Grid { float tile_width; float far_plane; };

shared uint nearest, farthest, mask;

void main() {
  uint lane = gl_LocalInvocationIndex;
  if (lane == 0u) {
    nearest = 0xffffffu;
    farthest = 0u;
    mask = 0u;
  }
  barrier();
  uint depth = depths[gl_GlobalInvocationID.x] & 0xffffffu;
  if (depth != 0xffffffu) {
    atomicMin(nearest, depth);
    atomicMax(farthest, depth);
  }
  barrier();
  if (lane < 32u) {
    vec2 corner = vec2(gl_WorkGroupID.x & 63u, gl_WorkGroupID.x >> 6) * tile_width;
    vec3 low = vec3(corner, float(nearest) / 16777216.0 * far_plane);
    vec3 high = vec3(corner + tile_width, float(farthest) / 16777216.0 * far_plane);
    vec3 outside = max(max(low - spheres[lane].xyz, spheres[lane].xyz - high), 0.0);
    if (dot(outside, outside) < spheres[lane].w * spheres[lane].w) atomicOr(mask, 1u << lane);
  }
  barrier();
  if (lane == 0u) tile_masks[gl_WorkGroupID.x] = mask;
}
