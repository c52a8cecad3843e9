#version 460
// The gap in each record must stay as it was, and the last primitives find no room.
struct Record { vec4 position; uint gap; int number; vec2 pair; };
layout(location = 0) in vec4 given;
layout(binding = 0) buffer Stream { uvec4 earlier; Record records[85]; };
layout(xfb_buffer = 0, xfb_stride = 32) out;
out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };
layout(location = 3, xfb_buffer = 0, xfb_offset = 20) out int number;
layout(location = 1, xfb_buffer = 0, xfb_offset = 24) out vec2 pair;

void main() {
  gl_Position = given * 2;
  number = gl_VertexIndex - gl_InstanceIndex;
  pair = given.wx;
}
