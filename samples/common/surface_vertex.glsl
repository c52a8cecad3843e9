// A static mesh, lit in world space.
#include "camera.glsl"

layout(push_constant) uniform Draw { mat4 model; } draw;
layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec4 in_tangent;
layout(location = 3) in vec2 in_uv;
layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) out vec4 tangent;
layout(location = 3) out vec2 uv;

void main() {
  position = (draw.model * vec4(in_position, 1.0)).xyz;
  normal = mat3(draw.model) * in_normal;
  tangent = vec4(mat3(draw.model) * in_tangent.xyz, in_tangent.w);
  uv = in_uv;
  gl_Position = camera.view_projection * vec4(position, 1.0);
}
