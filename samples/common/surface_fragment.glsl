// What surface_vertex.glsl hands on.
#include "camera.glsl"
#include "color.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 tangent;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec4 out_color;

mat3 tangent_frame() {
  vec3 n = normalize(normal);
  vec3 t = normalize(tangent.xyz - n * dot(n, tangent.xyz));
  return mat3(t, cross(n, t) * tangent.w, n);
}
