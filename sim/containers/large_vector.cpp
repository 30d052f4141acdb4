#include "sim/containers/large_vector.hpp"

#include <algorithm>
#include <new>

#include <sys/mman.h>

#include "sim/containers/prefetch.hpp"

namespace fabricast {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
/// Faulting in this much by small pages takes about as long as one huge page.
constexpr std::size_t most_unmapped_bytes = huge_page_bytes / 8;
constexpr std::align_val_t alignment{cache_line_bytes};

bool is_mapped(std::size_t bytes) {
  return bytes > most_unmapped_bytes;
}

void* checked(void* mapping) {
  if (mapping == MAP_FAILED) {
    throw std::bad_alloc();
  }
  return mapping;
}

void* allocate(std::size_t bytes) {
  if (!is_mapped(bytes)) {
    return ::operator new(bytes, alignment);
  }
  void* mapping = checked(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(mapping, bytes, MADV_HUGEPAGE); // only a hint, so its failure is none
  return mapping;
}

} // namespace

GrowingMemory::~GrowingMemory() {
  if (is_mapped(bytes_)) {
    munmap(start_, bytes_);
  } else {
    ::operator delete(start_, alignment);
  }
}

void GrowingMemory::halve() {
  const std::size_t freed = bytes_ / 2 / huge_page_bytes * huge_page_bytes;
  bytes_ -= freed;
  munmap(static_cast<std::byte*>(start_) + bytes_, freed);
}

void GrowingMemory::grow(std::size_t least_bytes) {
  std::size_t bytes = std::max(least_bytes, bytes_ + (is_mapped(bytes_) ? bytes_ / 8 : bytes_));
  if (is_mapped(bytes)) {
    bytes += -bytes % huge_page_bytes;
  }
  if (is_mapped(bytes_)) {
    start_ = checked(mremap(start_, bytes_, bytes, MREMAP_MAYMOVE));
  } else {
    void* larger = allocate(bytes);
    std::copy_n(static_cast<const std::byte*>(start_), bytes_, static_cast<std::byte*>(larger));
    ::operator delete(std::exchange(start_, larger), alignment);
  }
  bytes_ = bytes;
}

} // namespace fabricast
