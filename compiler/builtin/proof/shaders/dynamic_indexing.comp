#version 460
// Arrays small enough for registers and large enough for scratch memory, indexed by lane and by workgroup.
layout(local_size_x = 64) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly buffer Operands { uint words[256]; };
layout(binding = 1) buffer Results { uint small[128], large[128], nested[128], tables[128], narrow[128], vectors[128]; };
struct Node { uvec3 keys; bool leaf; uint64_t weight; uint children[3]; };
const uvec2 pairs[5] = {{1, 2}, {30, 40}, {500, 600}, {7000, 8000}, {90000, 1}};
const uint8_t bytes[7] = {uint8_t(3), uint8_t(200), uint8_t(9), uint8_t(77), uint8_t(5), uint8_t(255), uint8_t(1)};
uint grid[6][7];

uint sum_of(uint list[4]) { return list[0] + 3 * list[1] + 5 * list[2] + 7 * list[3]; }
void bump(inout uint word, out uint before) { before = word++; }

void main() {
  uint x = words[id], y = words[128 + id], u = words[gl_WorkGroupID.x];
  uint few[4] = {x, y, 3, u}, before;
  few[y & 3] += few[u & 3];
  bump(few[x & 3], before);
  small[id] = sum_of(few) + before;

  for (uint i = 0; i < 42; ++i) grid[i / 7][i % 7] = x * i;
  grid[y % 6][x % 7] = u;
  uint row[7] = grid[x % 6];
  large[id] = row[y % 7] + grid[u % 6][3] + grid[5][6];

  Node nodes[9];
  for (uint i = 0; i < 9; ++i) nodes[i] = Node(uvec3(i, x, y), (x >> i & 1) != 0, uint64_t(y) << i * 4, uint[](u, i, x + i));
  nodes[x % 9] = nodes[y % 9];
  nodes[u % 9].keys[x % 3] = 17;
  Node node = nodes[(x + y) % 9];
  nested[id] = node.keys[y % 3] + uint(node.leaf) + uint(node.weight >> 16) + node.children[x % 3];

  tables[id] = pairs[x % 5][y & 1] + pairs[u % 5].y + bytes[y % 7] + bytes[u % 7];

  int16_t shorts[40];
  for (int i = 0; i < 40; ++i) shorts[i] = int16_t(x >> i / 2);
  shorts[y % 40] = int16_t(-5);
  narrow[id] = shorts[x % 40] + shorts[7];

  u16vec4 vector = u16vec4(x, y, u, 9);
  bvec3 truths = lessThan(uvec3(x, y, u), uvec3(y, u, x));
  vector[x & 3] = vector[y & 3] + uint16_t(truths[x % 3]);
  vectors[id] = pack32(vector.xy) ^ pack32(vector.wz) * 3;
}
