// Lavapipe's subgroups have eight lanes, so it works out what LANES would give, lane by lane. The last wave is not
// full, and each wave has another set of active lanes: all, most, few, and the upper half.
layout(local_size_x = 100) in;
layout(binding = 0) readonly buffer Choices { uint choices[400]; };
#define id (gl_WorkGroupID.x * 200 + gl_LocalInvocationIndex)
#define lane (gl_LocalInvocationIndex & LANES - 1)
#define lane_count min(LANES, 100 - gl_LocalInvocationIndex + lane)

bool is_active(uint other) {
  uint choice = choices[id - lane + (other & LANES - 1)] * 0x9e3779b9u >> 29, wave = gl_WorkGroupID.x * 2 + gl_LocalInvocationIndex / LANES & 3;
  return other < lane_count && (wave == 0 || wave == 1 && choice > 1 || wave == 2 && choice == 3 || wave == 3 && other >= LANES / 2);
}

uint first_active() {
  uint first = 0;
  while (!is_active(first)) ++first;
  return first;
}

#ifdef MODEL
#define EITHER(real, model) (model)
#else
#define EITHER(real, model) (real)
#endif
