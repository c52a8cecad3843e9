#version 450
#extension GL_GOOGLE_include_directive : require

// Blends with the last frame, clipped to the colour range of the neighbourhood.
#include "../common/color.glsl"

layout(binding = 0) uniform sampler2D current;
layout(binding = 1) uniform sampler2D history;
layout(binding = 2) uniform sampler2D motion;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec3 sum = vec3(0.0), squares = vec3(0.0);
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      vec3 neighbour = texelFetch(current, pixel + ivec2(x, y), 0).rgb;
      sum += neighbour;
      squares += neighbour * neighbour;
    }
  }
  vec3 mean = sum / 9.0;
  vec3 spread = sqrt(abs(squares / 9.0 - mean * mean)) + 1e-4;
  vec3 color = texelFetch(current, pixel, 0).rgb;
  vec2 before = uv - texelFetch(motion, pixel, 0).xy;
  if (all(lessThan(abs(before - 0.5), vec2(0.5)))) {
    vec3 offset = textureLod(history, before, 0.0).rgb - mean;
    vec3 reach = abs(offset) / spread;
    float excess = max(reach.x, max(reach.y, reach.z));
    if (excess > 1.0) offset /= excess;
    color = mix(mean + offset, color, 0.05 + 0.1 * saturate(abs(luminance(offset))));
  }
  out_color = vec4(color, 1.0);
}
