// Reductions, scans and moves of values of type T, against a MODEL. The test defines T, IS_FLOAT, LOWEST and HIGHEST.
#include "subgroup_model.glsl"

layout(binding = 1) readonly buffer Operands { T operands[400]; };
struct Scans { T whole, inclusive, exclusive, clustered; };
layout(binding = 2) buffer Results {
  Scans sums[400], products[400], minima[400], maxima[400], ands[400], ors[400], xors[400];
  T uniform_sums[400], uniform_scans[400], firsts[400], broadcasts[400], shuffles[400], flips[400], ups[400], downs[400];
  T quad_lanes[400], horizontals[400], verticals[400], diagonals[400], equals[400];
};

// Floats are added and multiplied in any order, so they are kept to numbers with which that cannot show.
#if IS_FLOAT
T value_of(uint other) { return floor(operands[id - lane + other] / T(4)); }
T factor_of(uint other) { return (value_of(other) < T(0) ? T(-1) : T(1)) * (other % 8 == 5 ? T(2) : T(1)); }
#else
T value_of(uint other) { return operands[id - lane + other]; }
T factor_of(uint other) { return value_of(other) | T(1); }
#endif

#ifdef MODEL
#define SCAN(results, Name, cluster, identity, operand, combined) { \
    Scans s = Scans(identity, identity, identity, identity); \
    for (uint other = 0; other < LANES; ++other) { \
      if (!is_active(other)) continue; \
      T a, b = operand(other); \
      a = s.whole; s.whole = combined; \
      a = s.inclusive; s.inclusive = other <= lane ? combined : a; \
      a = s.exclusive; s.exclusive = other < lane ? combined : a; \
      a = s.clustered; s.clustered = other / cluster == lane / cluster ? combined : a; \
    } \
    results[id] = s; }
#else
#define SCAN(results, Name, cluster, identity, operand, combined) \
  results[id] = Scans(subgroup##Name(operand(lane)), subgroupInclusive##Name(operand(lane)), \
                      subgroupExclusive##Name(operand(lane)), subgroupClustered##Name(operand(lane), cluster));
#endif

// What is read from an inactive lane is undefined.
#define MOVE(results, real, from) { T moved = EITHER(real, value_of((from) & LANES - 1)); if (is_active(from)) results[id] = moved; }

void main() {
  if (!is_active(lane)) return;
  SCAN(sums, Add, 16, T(0), value_of, a + b)
  SCAN(products, Mul, 2, T(1), factor_of, a * b)
  SCAN(minima, Min, 32, HIGHEST, value_of, min(a, b))
  SCAN(maxima, Max, 4, LOWEST, value_of, max(a, b))
#if !IS_FLOAT
  SCAN(ands, And, 1, ~T(0), factor_of, a & b)
  SCAN(ors, Or, 8, T(0), value_of, a | b)
  SCAN(xors, Xor, LANES, T(0), value_of, a ^ b)
#endif

  T own = value_of(lane), shared_value = T(gl_WorkGroupID.x + 3);
  uint count = 0, below = 0;
  bool equal = true;
  for (uint other = 0; other < LANES; ++other) {
    count += uint(is_active(other));
    below += uint(is_active(other) && other < lane);
    equal = equal && (!is_active(other) || value_of(other) == own);
  }
  uniform_sums[id] = EITHER(subgroupAdd(shared_value), shared_value * T(count));
  uniform_scans[id] = EITHER(subgroupExclusiveAdd(shared_value), shared_value * T(below));
  equals[id] = T(EITHER(subgroupAllEqual(own), equal)) + T(2) * T(EITHER(subgroupAllEqual(shared_value), true));
  MOVE(firsts, subgroupBroadcastFirst(own), first_active())
  MOVE(broadcasts, subgroupBroadcast(own, LANES / 2 + 2), LANES / 2 + 2)
  MOVE(shuffles, subgroupShuffle(own, choices[id] & LANES - 1), choices[id] & LANES - 1)
  MOVE(flips, subgroupShuffleXor(own, LANES / 2 + 5), lane ^ (LANES / 2 + 5))
  MOVE(ups, subgroupShuffleUp(own, 3), lane - 3)
  MOVE(downs, subgroupShuffleDown(own, 17), lane + 17)
  MOVE(quad_lanes, subgroupQuadBroadcast(own, 2), lane & ~3 | 2)
  MOVE(horizontals, subgroupQuadSwapHorizontal(own), lane ^ 1)
  MOVE(verticals, subgroupQuadSwapVertical(own), lane ^ 2)
  MOVE(diagonals, subgroupQuadSwapDiagonal(own), lane ^ 3)
}
