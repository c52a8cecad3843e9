struct Pair { vec2 first; float second[2]; };
layout(location = 0) DIRECTION mat2x3 matrix EACH;
layout(location = 2) DIRECTION Block { Pair pairs[2]; uint word; } block EACH;
layout(location = 10) DIRECTION dvec3 doubles EACH;
layout(location = 12) DIRECTION ivec2 integers EACH;
layout(location = 12, component = 3) DIRECTION int last_component EACH;
layout(location = 20) DIRECTION vec4 unread EACH;
