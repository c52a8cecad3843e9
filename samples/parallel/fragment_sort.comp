#version 450

// Sorts each pixel's transparent layers by insertion, and blends them from the back.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Counts { uint counts[]; };
layout(binding = 1) readonly buffer Layers { uint layers[]; };  // depth above a 4:4:4:4 colour
layout(binding = 2) writeonly buffer Colors { vec4 colors[]; };

void main() {
  uint pixel = gl_GlobalInvocationID.x;
  uint count = counts[pixel] % 9u;
  uint sorted[8];
  for (uint i = 0u; i < count; ++i) {
    uint layer = layers[pixel * 8u + i];
    uint place = i;
    for (; place > 0u && sorted[place - 1u] < layer; --place) sorted[place] = sorted[place - 1u];
    sorted[place] = layer;
  }
  vec4 color = vec4(0.0);
  for (uint i = 0u; i < count; ++i) {
    vec4 layer = vec4((uvec4(sorted[i]) >> uvec4(12, 8, 4, 0)) & 15u) / 15.0;
    color = mix(color, vec4(layer.rgb, 1.0), layer.a);
  }
  colors[pixel] = color;
}
