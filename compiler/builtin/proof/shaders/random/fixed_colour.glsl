layout(location = 0) flat in uvec2 pair;
layout(location = 0) out uvec2 colour;
void main() { colour = uvec2(pair.x, 2u * pair.y + 2u + uint(OUTPUT_CORNERS == 3 && gl_FrontFacing)); }
