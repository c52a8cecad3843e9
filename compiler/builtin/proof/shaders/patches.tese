#version 460
#define SCENE_INSTANCES 1
layout(quads, equal_spacing, cw) in;
layout(location = 0) in vec4 gathered[];
layout(location = 1) in float sums[][3];
layout(location = 4) in double wide[];
layout(location = 6) patch in Whole { vec2 ends[2]; int number; } whole;
struct Record { vec4 position; vec3 rest; int number; };
layout(binding = 0) buffer Stream { uvec4 earlier; Record records[800]; };
layout(xfb_buffer = 0, xfb_stride = 32) out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position; };
layout(location = 0, xfb_buffer = 0, xfb_offset = 16) out vec3 rest;
layout(location = 1, xfb_buffer = 0, xfb_offset = 28) out int number;

void main() {
  int point = int(gl_TessCoord.x * 4 + gl_TessCoord.y * 2 + 0.1), bit = point & 1;
  gl_Position = gl_in[point].gl_Position + gathered[gl_PatchVerticesIn - 1 - point];
  rest = vec3(sums[point][gl_PrimitiveID % 3] + whole.ends[bit].y, float(wide[point]), gl_TessLevelInner[bit] + gl_TessCoord.z);
  number = whole.number + gl_PrimitiveID;
}
