#version 460
#define SCENE_CORNERS 1
#define SCENE_VERTICES 70
#define SCENE_PROVOKES_WITH_LAST 1
layout(location = 0) in uint given;
layout(location = 0) out uint word;

void main() { word = given; }
