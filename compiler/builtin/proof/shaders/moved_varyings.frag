#version 460
// Sums, multiples and flat arithmetic can move to the vertex shader. Their neighbours here must not.
layout(location = 0) in vec4 first;
layout(location = 1) in vec4 second;
layout(location = 2) noperspective in vec2 even;
layout(location = 3) flat in ivec4 numbers;
layout(location = 4) in vec4 mixed;
layout(location = 0) out vec4 moved;
layout(location = 1) out vec4 kept;
layout(location = 2) out ivec2 flats;

void main() {
  moved = vec4(first.x - second.x, 3 * first.y + second.y * mixed.w + 1, even.x * 0.5, mixed.x + mixed.y + 1);
  kept = vec4(first.z * second.z, first.w + even.y, second.w * float(numbers.z + 1), mixed.z);
  flats = ivec2(numbers.x < numbers.y ? numbers.w : numbers.x * numbers.y, numbers.z + int(gl_FragCoord.x));
}
