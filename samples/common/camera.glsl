layout(set = 0, binding = 0) uniform Camera {
  mat4 view_projection;
  mat4 inverse_view_projection;
  vec3 eye;
  float time;
  vec3 sun_direction;
  float exposure;
  vec3 sun_color;
  float fog_density;
} camera;
