// Cook-Torrance with a GGX distribution, times the cosine term. Needs color.glsl.
vec3 shade(vec3 n, vec3 v, vec3 l, vec3 albedo, float roughness, float metalness) {
  vec3 h = normalize(v + l);
  float n_l = saturate(dot(n, l));
  float n_v = max(abs(dot(n, v)), 1e-4);
  float n_h = saturate(dot(n, h));
  float a2 = pow(max(roughness, 0.04), 4.0);
  float d = n_h * n_h * (a2 - 1.0) + 1.0;
  float distribution = a2 / (PI * d * d);
  float visibility = 0.5 / max(n_l * sqrt(n_v * n_v * (1.0 - a2) + a2) + n_v * sqrt(n_l * n_l * (1.0 - a2) + a2), 1e-5);
  vec3 f0 = mix(vec3(0.04), albedo, metalness);
  vec3 fresnel = f0 + (1.0 - f0) * pow(1.0 - saturate(dot(v, h)), 5.0);
  return ((1.0 - fresnel) * (1.0 - metalness) * albedo / PI + fresnel * distribution * visibility) * n_l;
}
