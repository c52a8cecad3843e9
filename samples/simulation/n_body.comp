#version 450

// The gravity of 128 bodies on each body, a tile at a time.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };  // w is the mass
layout(binding = 1) buffer Velocities { vec4 velocities[]; };
layout(push_constant) uniform Step { float time_step; };

shared vec4 tile[64];

void main() {
  vec3 position = bodies[gl_GlobalInvocationID.x].xyz;
  vec3 pull = vec3(0.0);
  for (uint start = 0u; start < 128u; start += 64u) {
    tile[gl_LocalInvocationID.x] = bodies[start + gl_LocalInvocationID.x];
    barrier();
    for (uint i = 0u; i < 64u; ++i) {
      vec3 offset = tile[i].xyz - position;
      float nearness = inversesqrt(dot(offset, offset) + 0.25);
      pull += offset * (tile[i].w * nearness * nearness * nearness);
    }
    barrier();
  }
  velocities[gl_GlobalInvocationID.x].xyz += pull * time_step;
}
