#version 450
#extension GL_GOOGLE_include_directive : require

// Moves particles, bounces them off the floor and respawns the dead.
#include "../common/random.glsl"

layout(local_size_x = 256) in;
struct Particle { vec3 position; float life; vec3 velocity; uint seed; };
layout(binding = 0) buffer Particles { Particle particles[]; };
layout(push_constant) uniform Emitter { vec3 origin; float time_step; vec3 wind; float drag; };

void main() {
  Particle p = particles[gl_GlobalInvocationID.x];
  p.life -= time_step;
  if (p.life <= 0.0) {
    p.position = origin;
    p.velocity.x = next_random(p.seed) - 0.5;
    p.velocity.y = 2.0 + next_random(p.seed);
    p.velocity.z = next_random(p.seed) - 0.5;
    p.life = 4.0 * next_random(p.seed);
  }
  p.velocity += (vec3(0.0, -9.81, 0.0) + (wind - p.velocity) * drag) * time_step;
  p.position += p.velocity * time_step;
  if (p.position.y < 0.0) {
    p.position.y = -p.position.y * 0.5;
    p.velocity.y = abs(p.velocity.y) * 0.5;
  }
  particles[gl_GlobalInvocationID.x] = p;
}
