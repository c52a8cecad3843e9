#version 460
// Lavapipe's MODEL fetches from plain images, in which a pixel's samples lie side by side.
#ifdef MODEL
layout(binding = 0) uniform texture2D earlier;
layout(binding = 1) uniform texture2D earlier_samples;
layout(binding = 2) uniform usampler2DArray multisampled;
#else
layout(binding = 0, input_attachment_index = 0) uniform subpassInput earlier;
layout(binding = 1, input_attachment_index = 1) uniform subpassInputMS earlier_samples;
layout(binding = 2) uniform usampler2DMSArray multisampled;
#endif
layout(location = 0) out vec4 colour;
layout(location = 1) out uvec4 words;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord);
  int chosen = (pixel.x + pixel.y) & 3;
#ifdef MODEL
  ivec2 spread = ivec2(pixel.x * 4 + chosen, pixel.y);
  colour = texelFetch(earlier, pixel, 0) + texelFetch(earlier_samples, spread, 0);
  words = texelFetch(multisampled, ivec3(spread, 2), 0) + uvec4(16, 8, 3, 4);
#else
  colour = subpassLoad(earlier) + subpassLoad(earlier_samples, chosen);
  words = texelFetch(multisampled, ivec3(pixel, 2), chosen) + uvec4(textureSize(multisampled), textureSamples(multisampled));
#endif
}
