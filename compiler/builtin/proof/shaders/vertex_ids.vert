#version 460
layout(location = 0) in vec3 by_vertex;
layout(location = 1) in uvec2 by_instance;
layout(location = 2) in int by_pair;
layout(location = 5) in float by_draw;
layout(binding = 0) buffer Results { ivec4 ids[512]; vec4 floats[512]; };
layout(binding = 1) uniform sampler2D heights;

void main() {
  int id = (gl_InstanceIndex - gl_BaseInstance) * 48 + gl_VertexIndex - gl_BaseVertex;
  ids[id] = ivec4(gl_VertexIndex + 256 * gl_InstanceIndex + gl_DrawID, by_instance, by_pair);
  floats[id] = vec4(by_vertex + texture(heights, by_vertex.xy).xyz, by_draw);
  gl_Position = floats[id];
}
