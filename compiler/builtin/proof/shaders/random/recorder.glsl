// The last stage's result goes to transform feedback.
layout(set = 2, binding = 0) buffer Stream { uint records[1400]; };
layout(location = 0, xfb_buffer = 0, xfb_stride = 4, xfb_offset = 0) out uint recorded;
