#version 460
// Three streams into four buffers, over several workgroups. The third buffer fills up, which stops the second too.
layout(lines) in;
layout(points, max_vertices = 9) out;
layout(location = 0) in ivec2 pair[];
layout(binding = 0) buffer Stream { int first_records[400]; };
layout(binding = 1) buffer Stream1 { int second_records[800]; };
layout(binding = 2) buffer Stream2 { int third_records[105]; };
layout(binding = 3) buffer Stream3 { int fourth_records[400]; };
layout(location = 0, stream = 0, xfb_buffer = 0, xfb_stride = 8, xfb_offset = 4) out int first;
layout(location = 1, stream = 1, xfb_buffer = 1, xfb_stride = 16) out Second { layout(xfb_offset = 0) ivec3 triple; } second;
layout(location = 2, stream = 1, xfb_buffer = 2, xfb_stride = 4, xfb_offset = 0) out int third;
layout(location = 3, stream = 3, xfb_buffer = 3, xfb_stride = 8, xfb_offset = 0) out int fourth[2];

void main() {
  for (int i = 0; i < gl_PrimitiveIDIn % 4; ++i) {
    first = pair[i & 1].x;
    EmitStreamVertex(0);
    second.triple = ivec3(pair[1], i);
    third = gl_PrimitiveIDIn;
    if ((pair[0].y & 3) != i) EmitStreamVertex(1);
    if (i == 1) EmitStreamVertex(2);
  }
  fourth = int[](pair[0].x, pair[1].y);
  EmitStreamVertex(3);
}
