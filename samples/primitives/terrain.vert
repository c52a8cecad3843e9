#version 450

// The corners of a terrain's square patches.
layout(binding = 1) uniform sampler2D heights;
layout(push_constant) uniform Terrain { float size; float height_scale; float detail; };
layout(location = 0) in vec2 in_uv;
layout(location = 0) out vec3 position;
layout(location = 1) out vec2 uv;

void main() {
  uv = in_uv;
  position = vec3(in_uv.x * size, textureLod(heights, in_uv, 0.0).r * height_scale, in_uv.y * size);
}
