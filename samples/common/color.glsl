const float PI = 3.14159265;

float saturate(float x) { return clamp(x, 0.0, 1.0); }
vec3 saturate(vec3 x) { return clamp(x, 0.0, 1.0); }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

float to_srgb(float linear) {
  if (linear <= 0.0031308) return linear * 12.92;
  return 1.055 * pow(linear, 1.0 / 2.4) - 0.055;
}
