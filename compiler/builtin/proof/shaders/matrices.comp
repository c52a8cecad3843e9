#version 460
layout(local_size_x = 16) in;
#define id gl_GlobalInvocationID.x
layout(binding = 0) readonly buffer Operands { mat4 squares[32]; layout(row_major) mat3x4 rows[32]; dmat2 doubles[32]; };
layout(binding = 1) uniform Constants { layout(row_major) mat4x2 wide; mat2x4 tall; };
layout(binding = 2) buffer Results {
  mat4 inverses4[32];
  mat3 inverses3[32];
  dmat2 inverses2[32];
  layout(row_major) mat3x2 products[32];
  mat4x3 transposes[32], outers[32];
  layout(row_major) mat4 changed[32];
  vec4 columns[32], determinants[32], left[32];
  vec3 right[32];
};

void main() {
  // A heavy diagonal keeps the inverse well conditioned.
  mat4 m = squares[id] / 256 + mat4(1);
  mat3x4 r = rows[id] / 64;
  inverses4[id] = inverse(m);
  inverses3[id] = inverse(mat3(m));
  inverses2[id] = inverse(dmat2(2, 0, floor(doubles[id][0][1]), 4));
  determinants[id] = vec4(determinant(m), determinant(mat3(m)), determinant(mat2(m)), rows[id][id % 3][id % 4]);
  products[id] = wide / 64 * r;
  transposes[id] = transpose(matrixCompMult(r, r) - r);
  outers[id] = outerProduct(m[0].xyz, r[1]);
  columns[id] = rows[id][id % 3] + tall[id & 1] + m[id & 3];
  left[id] = r * m[1].xyz;
  right[id] = m[2] * r;
  m[id & 3][id >> 2 & 3] = 9;
  changed[id] = -m;
  changed[id][id % 3] = r[2];
}
