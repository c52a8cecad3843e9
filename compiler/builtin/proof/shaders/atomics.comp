#version 460
// What an atomic returns is checked on an invocation's own word, and its effect on a word that all share.
layout(local_size_x = 96) in;
#define id gl_GlobalInvocationID.x
#define local gl_LocalInvocationIndex
layout(binding = 0) buffer Words {
  uint us[192], u_totals[6], u_seen[192];
  int is[192], i_totals[6], i_seen[192];
  uint64_t uls[192], ul_totals[6], ul_seen[192];
  int64_t ils[192], il_totals[6], il_seen[192];
  float fs[192], f_totals[3], f_seen[192];
  uint tickets[192], next_ticket;
};
shared uint shared_us[96], counter;
shared int shared_is[96];
shared uint64_t shared_uls[96];
shared int64_t shared_ils[96];
shared float shared_fs[96];

#define CHAIN(T, word, x) \
  x = x * T(3) + atomicAdd(word, x); x = x * T(3) + atomicMin(word, x); x = x * T(3) + atomicXor(word, x); \
  x = x * T(3) + atomicMax(word, x); x = x * T(3) + atomicAnd(word, x); x = x * T(3) + atomicOr(word, x); \
  x = x * T(3) + atomicExchange(word, x); x += atomicCompSwap(word, word + T(id & 1), x); x += word;
#define INTEGERS(T, own, totals, seen, kept) { \
    T x = seen[id]; \
    atomicAdd(totals[0], x); atomicMin(totals[1], x); atomicMax(totals[2], x); atomicXor(totals[3], x); \
    atomicAdd(totals[4], T(5)); \
    kept[local] = own[id]; CHAIN(T, own[id], x) CHAIN(T, kept[local], x) seen[id] = x; }
#define FLOATS(word) \
  x += atomicMin(word, x - 3); x -= atomicMax(word, 5 - x); x += atomicExchange(word, x); x += word;

void main() {
  INTEGERS(uint, us, u_totals, u_seen, shared_us)
  INTEGERS(int, is, i_totals, i_seen, shared_is)
  INTEGERS(uint64_t, uls, ul_totals, ul_seen, shared_uls)
  INTEGERS(int64_t, ils, il_totals, il_seen, shared_ils)

  float x = floor(f_seen[id]);
  shared_fs[local] = fs[id] = floor(fs[id]);
  atomicMin(f_totals[0], x);
  atomicMax(f_totals[1], x);
  FLOATS(fs[id])
  FLOATS(shared_fs[local])
  x += atomicAdd(shared_fs[local], x);
  f_seen[id] = x + shared_fs[local];

  // Whatever the order, each ticket is drawn once.
  if (local == 0) atomicStore(counter, gl_WorkGroupID.x * 96, gl_ScopeWorkgroup, 0, 0);
  barrier();
  if (id % 3 != 0) tickets[atomicAdd(counter, 1)] += 1;
  barrier();
  atomicAdd(next_ticket, atomicLoad(counter, gl_ScopeWorkgroup, 0, 0));
}
