#version 460
#define SCENE_CORNERS 2
#define SCENE_VERTICES 120
#define SCENE_INSTANCES 1
layout(location = 0) in ivec2 given;
layout(location = 0) out ivec2 pair;

void main() { pair = given; }
