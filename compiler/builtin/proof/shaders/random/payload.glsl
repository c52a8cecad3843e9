#ifndef AS_COMPUTE
#extension GL_EXT_mesh_shader : require
#endif
// Each mesh workgroup adds the payload to `arrived`, weighted by its own number.
layout(set = 2, binding = 0) buffer Arrived { uint arrived[256]; };
struct Payload { uint first; uint words[WIDTH * HEIGHT]; };
#ifdef AS_COMPUTE
shared Payload payload;
#else
taskPayloadSharedEXT Payload payload;
#endif
