#version 450
#extension GL_GOOGLE_include_directive : require

// Lights a G-buffer from the list of lights in each pixel's tile.
#include "../common/camera.glsl"
#include "../common/color.glsl"
#include "../common/brdf.glsl"

struct Light { vec3 position; float radius; vec3 direction; uint color_and_cone; };
layout(set = 0, binding = 1) readonly buffer Lights { Light lights[]; };
layout(set = 0, binding = 2) readonly buffer Tiles { uint tile_masks[]; };
layout(set = 1, binding = 0) uniform sampler2D albedo_and_metalness;
layout(set = 1, binding = 1) uniform sampler2D normal_and_roughness;
layout(set = 1, binding = 2) uniform sampler2D depth_map;
layout(push_constant) uniform Grid { uint tiles_across; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 out_color;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec4 albedo = texelFetch(albedo_and_metalness, pixel, 0);
  vec4 surface = texelFetch(normal_and_roughness, pixel, 0);
  vec4 world = camera.inverse_view_projection * vec4(uv * 2.0 - 1.0, texelFetch(depth_map, pixel, 0).r, 1.0);
  vec3 position = world.xyz / world.w;
  vec3 n = normalize(surface.xyz * 2.0 - 1.0);
  vec3 v = normalize(camera.eye - position);
  vec3 color = vec3(0.0);
  for (uint mask = tile_masks[uint(pixel.y >> 4) * tiles_across + uint(pixel.x >> 4)]; mask != 0u; mask &= mask - 1u) {
    Light light = lights[findLSB(mask)];
    vec4 tint = unpackUnorm4x8(light.color_and_cone);
    vec3 l = normalize(light.position - position);
    float strength = saturate(1.0 - distance(light.position, position) / light.radius);
    if (tint.a > 0.0) strength *= smoothstep(tint.a, 1.0, -dot(l, light.direction));
    if (strength > 0.0) color += tint.rgb * strength * shade(n, v, l, albedo.rgb, surface.a, albedo.a);
  }
  out_color = vec4(color, 1.0);
}
