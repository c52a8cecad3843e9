#version 450
#extension GL_GOOGLE_include_directive : require

// Screen-space ambient occlusion from a hemisphere of sample points.
#include "../common/color.glsl"

layout(binding = 0) uniform Kernel { vec4 points[16]; vec2 focal; float radius; float bias; };
layout(binding = 1) uniform sampler2D linear_depth;
layout(binding = 2) uniform sampler2D noise;
layout(location = 0) in vec2 uv;
layout(location = 0) out float openness;

void main() {
  vec3 origin = vec3((uv - 0.5) / focal, 1.0) * texture(linear_depth, uv).r;
  vec3 n = normalize(cross(dFdy(origin), dFdx(origin)));
  vec3 turn = normalize(texelFetch(noise, ivec2(gl_FragCoord.xy) & 3, 0).xyz * 2.0 - 1.0);
  float occlusion = 0.0;
  for (int i = 0; i < 16; ++i) {
    vec3 offset = reflect(points[i].xyz, turn) * radius;
    if (dot(offset, n) < 0.0) offset = -offset;
    vec3 point = origin + offset;
    float gap = point.z - textureLod(linear_depth, point.xy / point.z * focal + 0.5, 0.0).r;
    if (gap > bias) occlusion += saturate(abs(radius / gap));
  }
  openness = 1.0 - occlusion / 16.0;
}
