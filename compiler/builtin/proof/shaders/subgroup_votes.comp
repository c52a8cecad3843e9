#version 460
// Ballots, masks and booleans, against a MODEL.
#include "subgroup_model.glsl"

layout(binding = 1) buffer Results {
  uvec4 ballots[400], numbers[400], counts[400];
  uvec2 equal[400], less[400], less_equal[400], greater[400], greater_equal[400], ends[400];
  uint votes[400], turns[400];
};

uvec2 halves(uint64_t mask) { return unpack32(mask); }
uint bits_in(uint64_t mask) { return bitCount(halves(mask).x) + bitCount(halves(mask).y); }
bool choice_of(uint other) { return (choices[id - lane + other] & 2) != 0; }

void main() {
  if (!is_active(lane)) return;
  uint64_t yes = 0, voters = 0, own = 1ul << lane, below = own - 1, wave = ~0ul >> 64 - LANES;
  uint last = 0;
  for (uint other = 0; other < LANES; ++other) {
    if (!is_active(other)) continue;
    voters |= 1ul << other;
    yes |= uint64_t(choice_of(other)) << other;
    last = other;
  }
  bool choice = choice_of(lane);
  uvec4 ballot = EITHER(subgroupBallot(choice), uvec4(halves(yes), 0, 0));
  ballots[id] = ballot;
  numbers[id] = EITHER(uvec4(gl_SubgroupSize, gl_SubgroupInvocationID, gl_NumSubgroups, gl_SubgroupID),
                       uvec4(LANES, lane, 128 / LANES, gl_LocalInvocationIndex / LANES));
  counts[id] = EITHER(uvec4(subgroupBallotBitCount(ballot), subgroupBallotInclusiveBitCount(ballot),
                            subgroupBallotExclusiveBitCount(ballot), subgroupBallotBitExtract(ballot, LANES - 1 - lane)),
                      uvec4(bits_in(yes), bits_in(yes & (own | below)), bits_in(yes & below), yes >> LANES - 1 - lane & 1));
  equal[id] = EITHER(gl_SubgroupEqMask.xy, halves(own));
  less[id] = EITHER(gl_SubgroupLtMask.xy, halves(below));
  less_equal[id] = EITHER(gl_SubgroupLeMask.xy, halves(below | own));
  greater[id] = EITHER(gl_SubgroupGtMask.xy, halves(wave & ~(below | own)));
  greater_equal[id] = EITHER(gl_SubgroupGeMask.xy, halves(wave & ~below));
  ends[id] = EITHER(uvec2(subgroupBallotFindLSB(subgroupBallot(true)), subgroupBallotFindMSB(subgroupBallot(true))),
                    uvec2(first_active(), last));

  uint64_t quad = 15ul << (lane & ~3);
  bool all_votes[] = {
      EITHER(subgroupElect(), lane == first_active()),
      EITHER(subgroupAny(choice), yes != 0),
      EITHER(subgroupAll(choice), yes == voters),
      EITHER(subgroupAll(is_active(lane)), true),
      EITHER(subgroupAny(!is_active(lane)), false),
      EITHER(subgroupAllEqual(choice), yes == voters || yes == 0),
      EITHER(subgroupInverseBallot(uvec4(0x12345678, 0x9abcdef0, 0, 0)), (0x9abcdef012345678ul & own) != 0),
      EITHER(subgroupBroadcastFirst(choice), choice_of(first_active())),
      EITHER(subgroupShuffle(choice, last), choice_of(last)),
      EITHER(subgroupXor(choice), (bits_in(yes) & 1) != 0),
      EITHER(subgroupExclusiveOr(choice), (yes & below) != 0),
      EITHER(subgroupInclusiveAnd(choice), (~yes & voters & (below | own)) == 0),
      EITHER(subgroupClusteredOr(choice, 4), (yes & quad) != 0),
      EITHER(subgroupClusteredAnd(choice, 4), (~yes & voters & quad) == 0)};
  uint packed = 0;
  for (int i = 0; i < all_votes.length(); ++i) packed |= uint(all_votes[i]) << i;
  votes[id] = packed;

  // What is the same in every lane inside the loop is not after it.
  uint wanted = choices[id] & 7, served;
  do served = EITHER(subgroupBroadcastFirst(wanted), wanted); while (served != wanted);
  turns[id] = choices[served];
}
