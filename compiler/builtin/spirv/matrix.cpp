#include "compiler/builtin/spirv/matrix.h"

#include <bit>

namespace fossilstat::builtin::spirv {
namespace {

// A vector is a matrix of one column.
struct Matrix {
  Components leaves;
  uint32_t columns = 1;

  uint32_t rows() const { return leaves.size() / columns; }
  Value at(uint32_t column, uint32_t row) const { return leaves[column * rows() + row]; }
};

Matrix read_matrix(Context& c, Id id) {
  return {c.floats(id), c.type_of(id).kind == Kind::Matrix ? c.type_of(id).length : 1};
}

Matrix transposed(const Matrix& matrix) {
  Matrix result{.columns = matrix.rows()};
  for (uint32_t row = 0; row < matrix.rows(); ++row) {
    for (uint32_t column = 0; column < matrix.columns; ++column) result.leaves.push_back(matrix.at(column, row));
  }
  return result;
}

// Term by term rather than sum by sum, so that a column of `left` is used up before the next is needed.
Components matrix_product(Context& c, const Matrix& left, const Matrix& right) {
  require(left.columns == right.rows(), "the sizes of a product's factors do not match");
  Components product;
  for (uint32_t column = 0; column < right.columns; ++column) {
    Components sums;
    for (uint32_t term = 0; term < left.columns; ++term) {
      const Components terms = left.leaves.slice(term * left.rows(), left.rows()).map([&](Value factor) {
        return c.mul(factor, right.at(column, term));
      });
      sums = term == 0 ? terms : sums.zip(terms, [&](Value sum, Value next) { return c.add(sum, next); });
    }
    product.append(sums);
  }
  return product;
}

// The determinant of the columns and rows in two masks. Value numbering shares the small ones.
Value minor_of(Context& c, const Matrix& matrix, uint32_t columns, uint32_t rows) {
  const uint32_t column = std::countr_zero(columns);
  if (std::has_single_bit(columns)) return matrix.at(column, std::countr_zero(rows));
  Value sum = no_value;
  bool subtracts = false;
  for (uint32_t rest = rows; rest != 0; rest &= rest - 1, subtracts = !subtracts) {
    const uint32_t row = std::countr_zero(rest);
    const Value term = c.mul(matrix.at(column, row), minor_of(c, matrix, columns & (columns - 1), rows & ~(1U << row)));
    sum = sum == no_value ? term : subtracts ? c.sub(sum, term) : c.add(sum, term);
  }
  return sum;
}

Matrix read_square_matrix(Context& c, Id id) {
  Matrix matrix = read_matrix(c, id);
  require(matrix.columns > 1 && matrix.columns == matrix.rows(), "a matrix is not square");
  return matrix;
}

}  // namespace

Value matrix_determinant(Context& c, Id matrix) {
  const Matrix square = read_square_matrix(c, matrix);
  const uint32_t all = (1U << square.columns) - 1;
  return minor_of(c, square, all, all);
}

Components matrix_inverse(Context& c, Id matrix) {
  const Matrix square = read_square_matrix(c, matrix);
  const uint32_t all = (1U << square.columns) - 1;
  const Value factor = c.op(Op::FRcp, minor_of(c, square, all, all));
  Components inverse;
  for (uint32_t column = 0; column < square.columns; ++column) {
    for (uint32_t row = 0; row < square.columns; ++row) {
      const Value cofactor = minor_of(c, square, all & ~(1U << row), all & ~(1U << column));
      inverse.push_back(c.mul((column + row) % 2 == 0 ? cofactor : c.neg(cofactor), factor));
    }
  }
  return inverse;
}

bool translate_matrix(Context& c, Instruction in) {
  const uint32_t opcode = in.opcode();
  if (opcode == spv::OpTranspose) {
    c.define(in, transposed(read_matrix(c, in[3])).leaves);
    return true;
  }
  if (opcode < spv::OpVectorTimesScalar || opcode > spv::OpDot) return false;
  const Matrix left = read_matrix(c, in[3]);
  const Matrix right = read_matrix(c, in[4]);
  switch (opcode) {
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar:
      c.define(in, left.leaves.map([&](Value leaf) { return c.mul(leaf, right.leaves[0]); }));
      break;
    case spv::OpVectorTimesMatrix:
    case spv::OpDot: c.define(in, matrix_product(c, transposed(left), right)); break;
    case spv::OpOuterProduct: c.define(in, matrix_product(c, left, transposed(right))); break;
    default: c.define(in, matrix_product(c, left, right));
  }
  return true;
}

}  // namespace fossilstat::builtin::spirv
