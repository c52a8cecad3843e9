#version 450

// Writes an indirect draw for each object, with a level of detail, or with no instance when it is out of view.
layout(local_size_x = 128) in;
struct Draw { uint index_count; uint instance_count; uint first_index; uint object; };
layout(binding = 0) readonly buffer Bounds { vec4 spheres[]; };
layout(binding = 1) uniform View { vec4 planes[6]; vec4 eye; uvec4 levels[4]; };
layout(binding = 2) writeonly buffer Draws { Draw draws[]; };
layout(binding = 3) buffer Counter { uint visible_count; };

bool in_view(vec4 sphere) {
  for (int i = 0; i < 6; ++i) {
    if (dot(planes[i].xyz, sphere.xyz) + planes[i].w < -sphere.w) return false;
  }
  return true;
}

void main() {
  uint object = gl_GlobalInvocationID.x;
  vec4 sphere = spheres[object];
  Draw draw = Draw(0u, 0u, 0u, object);
  if (in_view(sphere)) {
    float size = sphere.w * eye.w / max(distance(eye.xyz, sphere.xyz), 0.01);
    uint level = size > 0.5 ? 0u : size > 0.125 ? 1u : size > 0.03125 ? 2u : 3u;
    draw = Draw(levels[level].x, 1u, levels[level].y, object);
    atomicAdd(visible_count, 1u);
  }
  draws[object] = draw;
}
