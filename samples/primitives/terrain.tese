#version 450
#extension GL_GOOGLE_include_directive : require

#include "../common/camera.glsl"
layout(quads, fractional_even_spacing) in;
layout(binding = 1) uniform sampler2D heights;
layout(push_constant) uniform Terrain { float size; float height_scale; float detail; };
layout(location = 0) in vec2 corner_uv[];
layout(location = 0) out vec3 normal;
layout(location = 1) out float fog;

float height_at(vec2 uv) { return textureLod(heights, uv, 0.0).r * height_scale; }

void main() {
  vec2 uv = mix(mix(corner_uv[0], corner_uv[1], gl_TessCoord.x), mix(corner_uv[3], corner_uv[2], gl_TessCoord.x),
                gl_TessCoord.y);
  vec2 texel = 1.0 / vec2(textureSize(heights, 0));
  vec3 position = vec3(uv.x * size, height_at(uv), uv.y * size);
  normal = vec3(position.y - height_at(uv + vec2(texel.x, 0.0)), texel.x * size,
                position.y - height_at(uv + vec2(0.0, texel.y)));
  fog = exp2(-camera.fog_density * distance(camera.eye, position));
  gl_Position = camera.view_projection * vec4(position, 1.0);
}
