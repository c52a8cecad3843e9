#version 450

// Converts two pixels of YUYV video, which share their chroma.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Video { uint pairs[]; };
layout(binding = 1) writeonly buffer Frame { vec4 pixels[]; };
layout(push_constant) uniform Key { vec2 key_chroma; float key_width; };

vec3 to_rgb(uint luma, vec2 chroma) {
  float y = (float(luma) - 16.0) / 219.0;
  return clamp(y + vec3(1.5748 * chroma.y, -0.1873 * chroma.x - 0.4681 * chroma.y, 1.8556 * chroma.x), 0.0, 1.0);
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  uint pair = pairs[index];
  vec2 chroma = (vec2((pair >> 8) & 0xffu, pair >> 24) - 128.0) / 224.0;
  vec2 from_key = abs(chroma - key_chroma) * 4.0;
  float alpha = 1.0;
  if (from_key.x + from_key.y < key_width) alpha = max(from_key.x, from_key.y);
  pixels[2u * index] = vec4(to_rgb(pair & 0xffu, chroma), alpha);
  pixels[2u * index + 1u] = vec4(to_rgb((pair >> 16) & 0xffu, chroma), alpha);
}
