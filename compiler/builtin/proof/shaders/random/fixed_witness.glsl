#define IS_WITNESS
#include "../meshes.glsl"
void main() { witness(); }
