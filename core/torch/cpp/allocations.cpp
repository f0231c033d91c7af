// Follows the tensors that one thread allocates on the CPU.
#include <algorithm>
#include <c10/core/Allocator.h>
#include <c10/util/ThreadLocalDebugInfo.h>

namespace {

struct Meter : c10::MemoryReportingInfoBase {
  int64_t divisor = 1;
  // For sizes that are multiples of the divisor, and for the others.
  int64_t held[2] = {}, peak[2] = {};

  void reportMemoryUsage(void *, int64_t bytes, size_t, size_t, c10::Device) override {
    const int kind = bytes % divisor != 0;
    peak[kind] = std::max(peak[kind], held[kind] += bytes);
  }
  bool memoryProfilingEnabled() const override { return true; }
};

} // namespace

extern "C" void gz_measure_allocations(int64_t divisor, void *work, void (*call)(void *work), int64_t *peaks) {
  const auto meter = std::make_shared<Meter>();
  meter->divisor = divisor;
  const c10::DebugInfoGuard guard(c10::DebugInfoKind::PROFILER_STATE, meter);
  call(work);
  std::copy_n(meter->peak, 2, peaks);
}
