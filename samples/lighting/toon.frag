#version 450
#extension GL_GOOGLE_include_directive : require

// Banded shading with a rim light and hatching in the shade.
#include "../common/surface_fragment.glsl"

layout(set = 1, binding = 0) uniform Style { vec4 lit; vec4 half_lit; vec4 unlit; vec3 rim; float rim_width; } style;

void main() {
  vec3 n = gl_FrontFacing ? normalize(normal) : -normalize(normal);
  vec3 v = normalize(camera.eye - position);
  float light = saturate(-dot(n, camera.sun_direction));
  vec3 color = style.unlit.rgb;
  if (light > style.lit.a) {
    color = style.lit.rgb;
  } else if (light > style.half_lit.a) {
    color = style.half_lit.rgb;
  } else {
    color *= 0.75 + abs(fract((gl_FragCoord.x + gl_FragCoord.y) / 6.0) - 0.5) * 0.5;
  }
  float edge = 1.0 - saturate(abs(dot(n, v)));
  if (edge > 1.0 - style.rim_width) color += style.rim * edge;
  out_color = vec4(color, 1.0);
}
