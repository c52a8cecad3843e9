#include "vertex.glsl"
void main() { pass_on(fetched.x + id); }
