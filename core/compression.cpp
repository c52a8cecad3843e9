#include "core/compression.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "core/error.h"

namespace fossilstat {

std::string zstd_compress(std::string_view bytes, int level) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size) != 0) throw Error("zstd: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string zstd_decompress(std::string_view frame) {
  constexpr unsigned long long limit = 1ULL << 30;
  const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > limit) throw Error("compressed data is damaged: its size is unknown or above 1 GiB");
  std::string bytes(size, '\0');
  const size_t result = ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size());
  if (ZSTD_isError(result) != 0) throw Error("compressed data is damaged: {}", ZSTD_getErrorName(result));
  return bytes;
}

InputStream::InputStream(const Path& path) : path_(path), file_(open_for_reading(path)) {
  refill();
  uint32_t magic = 0;
  pending_.copy(reinterpret_cast<char*>(&magic), sizeof magic);
  // pzstd starts with a skippable frame.
  if (magic != ZSTD_MAGICNUMBER && (magic & ZSTD_MAGIC_SKIPPABLE_MASK) != ZSTD_MAGIC_SKIPPABLE_START) return;
  context_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (context_ == nullptr) throw std::bad_alloc();
  // By default, the large windows of `zstd --long` are refused.
  ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
}

bool InputStream::refill() {
  pending_.resize(ZSTD_DStreamInSize());
  pending_.resize(read_up_to(file_.get(), pending_.data(), pending_.size(), path_.native()));
  position_ = 0;
  return !pending_.empty();
}

size_t InputStream::read(char* buffer, size_t size) {
  if (!is_compressed()) {
    const size_t copied = pending_.copy(buffer, size, position_);
    position_ += copied;
    return copied + read_up_to(file_.get(), buffer + copied, size - copied, path_.native());
  }
  ZSTD_outBuffer out{buffer, size, 0};
  while (out.pos < size && fault_.empty()) {
    const bool ended = position_ == pending_.size() && !refill();
    if (ended && !inside_frame_) break;
    ZSTD_inBuffer in{pending_.data(), pending_.size(), position_};
    const size_t filled = out.pos;
    const size_t result = ZSTD_decompressStream(context_.get(), &out, &in);
    position_ = in.pos;
    inside_frame_ = result != 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) {
      throw Error("{}: there is not enough memory to inflate it", path_.native());
    }
    if (ZSTD_isError(result) != 0) {
      fault_ = fmt::format("the zstd data is damaged: {}", ZSTD_getErrorName(result));
    } else if (ended && inside_frame_ && out.pos == filled) {
      fault_ = "the zstd data is cut short";
    }
  }
  if (out.pos == 0 && !fault_.empty()) throw Damaged("{}: {}", path_.native(), fault_);
  return out.pos;
}

}  // namespace fossilstat
