// For a mesh shader of OUTPUT_CORNERS and MOST_VERTICES. Primitive i is made of the vertices from i on, and is culled
// if those do not all lie in one run of 16. The fragment shader notes in `seen` what it is given. AS_COMPUTE, the mesh
// shader notes that itself.
layout(set = 2, binding = 0) buffer Seen { uvec2 seen[2048]; };
#ifndef IS_WITNESS
#include "places.glsl"
uint first_place() { return 256u * (gl_WorkGroupID.x + gl_NumWorkGroups.x * gl_WorkGroupID.y); }
bool is_culled(uint i) { return i % 16u + OUTPUT_CORNERS > 16u; }
#endif

#if defined(AS_COMPUTE)
uint drawn;
#define set_count(count) drawn = (count)
#define note(i, part, word) if ((i) < drawn && !is_culled(i)) seen[first_place() + (i) + OUTPUT_CORNERS / 3u].part = (word)
#define put_vertex(i, word) note(i, x, word)
#define put_primitive(i, word) note(i, y, word)
#else
#if defined(IS_WITNESS)
layout(location = 0) flat in uint vertex_word;
layout(location = 1) perprimitiveEXT flat in uint primitive_word;
void witness() { seen[uint(gl_FragCoord.x) + 64u * uint(gl_FragCoord.y)] = uvec2(vertex_word, primitive_word); }
#else
layout(max_vertices = MOST_VERTICES, max_primitives = MOST_VERTICES) out;
layout(location = 0) flat out uint vertex_word[];
layout(location = 1) perprimitiveEXT flat out uint primitive_word[];
#if OUTPUT_CORNERS == 1
layout(points) out;
#define connect(i) gl_PrimitivePointIndicesEXT[i] = (i); gl_MeshVerticesEXT[i].gl_PointSize = 1.0
#elif OUTPUT_CORNERS == 2
layout(lines) out;
#define connect(i) gl_PrimitiveLineIndicesEXT[i] = is_culled(i) ? uvec2(0) : (i) + uvec2(0, 1)
#else
layout(triangles) out;
#define connect(i) gl_PrimitiveTriangleIndicesEXT[i] = is_culled(i) ? uvec3(0, 1, 2) : (i) + uvec3(0, 1, 2)
#endif
// The count must be a multiple of 16.
#define set_count(count) SetMeshOutputsEXT(count, count)
#define put_vertex(i, word) { gl_MeshVerticesEXT[i].gl_Position = place_of(first_place() + (i), OUTPUT_CORNERS); vertex_word[i] = (word); }
// Lavapipe 26 stores this flag wrongly unless it is a constant.
#define cull(i) if (is_culled(i)) gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = true; else gl_MeshPrimitivesEXT[i].gl_CullPrimitiveEXT = false
#define put_primitive(i, word) { connect(i); cull(i); primitive_word[i] = (word); }
#endif
#endif
