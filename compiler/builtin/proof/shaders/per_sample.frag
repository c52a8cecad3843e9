#version 460
layout(location = 0) sample in vec2 uv;
layout(location = 1) noperspective in vec2 even;
layout(location = 0) out vec4 interpolated;
layout(location = 1) out vec4 numbers;

void main() {
  interpolated = vec4(uv, interpolateAtSample(even, gl_SampleID));
  numbers = vec4(gl_SamplePosition, gl_SampleID, gl_SampleMaskIn[0]);
}
