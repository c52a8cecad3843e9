#version 450

// Splits the circle of confusion into near and far, and marks depth edges.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Depths { vec4 quads[]; };
layout(binding = 1) writeonly buffer Circles { vec4 circles[]; };
layout(push_constant) uniform Lens { float focus; float aperture; float shift; };

void main() {
  vec4 depth = quads[gl_GlobalInvocationID.x];
  float nearest = min(min(depth.x, depth.y), min(depth.z, depth.w));
  float circle = aperture * (nearest - focus) / max(nearest, 0.05);
  float near_blur = clamp(-circle, 0.0, 1.0);
  float diameter = abs(circle + shift) * 2.0;
  float edge = abs(depth.x - depth.w) * 4.0 + abs(depth.y - depth.z) * 4.0;
  float slope = -(depth.x + depth.y - depth.z - depth.w) * 0.5;
  if (edge > 1.0) diameter = min(diameter, 1.0);
  circles[gl_GlobalInvocationID.x] = vec4(near_blur, diameter, slope, clamp(abs(edge - shift), 0.0, 1.0));
}
