#version 450

// Normals, steepness and curvature of a height field that wraps at 32 by 32.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Heights { float heights[1024]; };
layout(binding = 1) writeonly buffer Surface { vec4 surface[]; };

float height_at(uvec2 p) { return heights[(p.y & 31u) * 32u + (p.x & 31u)]; }

void main() {
  uvec2 p = gl_GlobalInvocationID.xy;
  float west = height_at(p - uvec2(1, 0)), east = height_at(p + uvec2(1, 0));
  float north = height_at(p - uvec2(0, 1)), south = height_at(p + uvec2(0, 1));
  vec2 tilt = -vec2(east - west, south - north) * 0.5;
  float curvature = west + east + north + south - height_at(p) * 4.0;
  float hollow = clamp(-curvature, 0.0, 1.0);
  float rock = clamp(abs(tilt.x), 0.0, 1.0) + clamp(abs(tilt.y), 0.0, 1.0);
  if (rock > 1.5) hollow = 0.0;
  surface[p.y * gl_NumWorkGroups.x * 8u + p.x] = vec4(normalize(vec3(tilt, 1.0)).xy, rock * 0.5, hollow);
}
