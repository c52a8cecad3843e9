#version 450

// A quantised layer: four signed bytes in, eight channels out. Each input byte feeds every channel.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Activations { int activations[]; };
layout(binding = 1) uniform Layer { ivec4 kernels[2]; ivec4 biases[2]; };
layout(binding = 2) writeonly buffer Outputs { uvec2 outputs[]; };

ivec4 signed_bytes(int word) {
  return ivec4(bitfieldExtract(word, 0, 8), bitfieldExtract(word, 8, 8), bitfieldExtract(word, 16, 8), word >> 24);
}

void main() {
  ivec4 x = signed_bytes(activations[gl_GlobalInvocationID.x]);
  uvec2 result = uvec2(0u);
  for (int channel = 0; channel < 8; ++channel) {
    ivec4 products = x * signed_bytes(kernels[channel >> 2][channel & 3]);
    int sum = (biases[channel >> 2][channel & 3] >> 20) + products.x + products.y + products.z + products.w;
    result[channel >> 2] |= uint(clamp(sum >> 7, 0, 127)) << (8 * (channel & 3));
  }
  outputs[gl_GlobalInvocationID.x] = result;
}
