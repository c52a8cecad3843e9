#if !defined(AS_COMPUTE) && !defined(GL_COMPUTE_SHADER)
#extension GL_EXT_mesh_shader : require
#endif
layout(local_size_x = WIDTH, local_size_y = HEIGHT) in;
#define local gl_LocalInvocationIndex
#define id (local + gl_WorkGroupID.x * (WIDTH * HEIGHT) + gl_WorkGroupID.y * 128u)
shared uint exchanged[WIDTH * HEIGHT], kept[WIDTH * HEIGHT][4], planes[3][128];
