#include "../meshes.glsl"
// Where each invocation has only the outputs of its own number, there must be an invocation for each.
const uint most = IS_OWN != 0 ? min(MOST_VERTICES, WIDTH * HEIGHT / 16u * 16u) : MOST_VERTICES;
#define count (COUNT_VARIES != 0 ? (pushed[1] + gl_WorkGroupID.x) % (most / 16u + 1u) * 16u : most)

#if IS_OWN
void put_vertices(uint word) { if (local < count) put_vertex(local, word); }
void put_primitives(uint word) { if (local < count) put_primitive(local, word); }
#else
void put_vertices(uint word) { for (uint i = WIDTH * HEIGHT - 1u - local; i < count; i += WIDTH * HEIGHT) put_vertex(i, word + i); }
void put_primitives(uint word) { for (uint i = local; i < count; i += WIDTH * HEIGHT) put_primitive(i, word ^ i); }
#endif

void begin_mesh() {
  set_count(count);
  put_primitives(id);
}
#undef count
