#version 450

layout(location = 0) in vec4 in_centre_and_age;
layout(location = 1) in vec4 in_tint;
layout(location = 0) out vec4 centre_and_age;
layout(location = 1) out vec4 tint;

void main() {
  centre_and_age = in_centre_and_age;
  tint = vec4(in_tint.rgb, in_tint.a * (1.0 - in_centre_and_age.w));
}
