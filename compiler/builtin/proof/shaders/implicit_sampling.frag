#version 460
// The scales put the level of detail well inside each of the three levels.
layout(location = 1) noperspective in vec2 even;
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform sampler2DShadow shadow;
layout(binding = 5) uniform sampler1D line;
layout(binding = 6) uniform texture2D separate;
layout(binding = 7) uniform sampler clamping;
layout(binding = 8) uniform samplerCubeShadow cube_shadow;
layout(location = 0) out vec4 colours[8];

void main() {
  ivec2 pixel = ivec2(gl_FragCoord);
  float scale = float(1 << pixel.x / 2 % 3);
  colours[0] = texture(plain, even * scale) + textureOffset(plain, even, ivec2(2, -1));
  colours[1] = texture(plain, even, 1.1) + textureProj(plain, vec3(even, 0.5));
  colours[2] = texture(layers, vec3(even * 2, pixel.y % 3)) + texture(line, even.x);
  colours[3] = texture(volume, vec3(even * scale, even.x / 8));
  colours[4] = texture(cube, vec3(pixel.y < 4 ? 1 : -1, even.y - 0.5, even.x - 0.5));
  colours[5] = vec4(texture(shadow, vec3(even * scale, 0.5)), textureOffset(shadow, vec3(even, even.x * 0.9), ivec2(1), 1),
                    textureQueryLod(plain, even * 2).x, texture(cube_shadow, vec4(even.x - 0.5, 1, even.y - 0.5, 0.5)));
  // The helpers' first results are the second sample's coordinates.
  vec2 bent = even * 2 + texture(plain, even).xy / 128;
  colours[6] = texture(sampler2D(separate, clamping), bent);
  colours[7] = vec4(0);
  for (int i = 0; i < pixel.y / 2; ++i) colours[7] += texture(plain, even * 4 + colours[7].xy / 256);
}
