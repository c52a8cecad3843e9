#version 450
#extension GL_GOOGLE_include_directive : require

// Metallic-roughness shading under the sun and a list of point lights.
#include "../common/surface_fragment.glsl"
#include "../common/brdf.glsl"

struct Light { vec3 position; float radius; vec3 color; float intensity; };
layout(set = 0, binding = 1) uniform Lights { Light lights[64]; uint light_count; };
layout(set = 1, binding = 0) uniform sampler2D albedo_map;
layout(set = 1, binding = 1) uniform sampler2D normal_map;
layout(set = 1, binding = 2) uniform sampler2D material_map;

void main() {
  vec4 albedo = texture(albedo_map, uv);
  vec3 material = texture(material_map, uv).rgb;
  vec3 n = normalize(tangent_frame() * (texture(normal_map, uv).xyz * 2.0 - 1.0));
  vec3 v = normalize(camera.eye - position);
  vec3 color = 0.03 * material.r * albedo.rgb;
  color += camera.sun_color * saturate(-camera.sun_direction.y) * shade(n, v, -camera.sun_direction, albedo.rgb, material.g, material.b);
  for (uint i = 0u; i < min(light_count, 64u); ++i) {
    vec3 to_light = lights[i].position - position;
    float range = length(to_light);
    if (range > lights[i].radius) continue;
    float window = saturate(1.0 - pow(range / lights[i].radius, 4.0));
    float falloff = lights[i].intensity * window * window / (range * range + 1.0);
    color += lights[i].color * falloff * shade(n, v, to_light / range, albedo.rgb, material.g, material.b);
  }
  out_color = vec4(color * camera.exposure, albedo.a);
}
