// Device memory is host memory at a false address, so that host code which reads it crashes, as it would on a GPU.
#pragma once

#include <atomic>
#include <c10/core/CPUAllocator.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/Storage.h>

#include "counts.h"

namespace stand_in {

constexpr uintptr_t FALSE_BIT = uintptr_t{1} << 62;

inline thread_local c10::DeviceIndex current_device = 0;
inline std::atomic<size_t> used_bytes = 0;

inline size_t capacity() {
  static const char *mib = std::getenv("STAND_IN_MIB");
  return (mib ? std::stoul(mib) : 81920) << 20;
}

// From a host address to the device's, and back.
inline void *flipped(const void *address) {
  return address ? reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(address) ^ FALSE_BIT) : nullptr;
}

inline c10::Storage storage_of(size_t bytes, c10::DataPtr data, c10::Allocator *allocator) {
  return c10::Storage(c10::Storage::use_byte_size_t(), bytes, std::move(data), allocator, true);
}

// The memory of `host`, as a device's.
inline c10::DataPtr on_device(const c10::Storage &host, c10::DeviceIndex device) {
  TORCH_CHECK_WITH(OutOfMemoryError, used_bytes + host.nbytes() <= capacity(), "CUDA out of memory. Tried to allocate ",
                   host.nbytes(), " bytes.");
  used_bytes += host.nbytes();
  const auto release = [](void *held) {
    used_bytes -= static_cast<c10::Storage *>(held)->nbytes();
    delete static_cast<c10::Storage *>(held);
  };
  return {flipped(host.data()), new c10::Storage(host), release, {c10::kCUDA, device}};
}

// The memory of `device`, as the host's.
inline c10::Storage on_host(const c10::Storage &device) {
  const auto release = [](void *held) { delete static_cast<c10::Storage *>(held); };
  c10::DataPtr data{flipped(device.data()), new c10::Storage(device), release, c10::kCPU};
  return storage_of(device.nbytes(), std::move(data), c10::GetCPUAllocator());
}

struct DeviceAllocator : c10::DeviceAllocator {
  c10::DataPtr allocate(size_t bytes) override {
    return on_device(c10::Storage(c10::Storage::use_byte_size_t(), bytes, c10::GetCPUAllocator()), current_device);
  }
  void copy_data(void *to, const void *from, size_t bytes) const override {
    default_copy_data(flipped(to), flipped(from), bytes);
  }
  void emptyCache(c10::MempoolId_t) override { count(NOTE, current_device, "emptied cache"); }
  std::pair<size_t, size_t> getMemoryInfo(c10::DeviceIndex) override { return {capacity() - used_bytes, capacity()}; }
  bool initialized() override { return true; }
  void recordStream(const c10::DataPtr &, c10::Stream) override {}
  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex) override { return {}; }
  void resetAccumulatedStats(c10::DeviceIndex) override {}
  void resetPeakStats(c10::DeviceIndex) override {}
};

struct PinnedAllocator : c10::Allocator {
  static void release(void *data) { std::free(data); }

  c10::DataPtr allocate(size_t bytes) override {
    void *data = std::malloc(bytes);
    return {data, data, release, c10::kCPU};
  }
  void copy_data(void *to, const void *from, size_t bytes) const override { default_copy_data(to, from, bytes); }
};

inline bool is_pinned(const c10::Storage &storage) { return storage.data_ptr().get_deleter() == PinnedAllocator::release; }

inline auto *const device_allocator = new DeviceAllocator;
inline auto *const pinned_allocator = new PinnedAllocator;
inline const c10::AllocatorRegisterer<c10::kCUDA> allocator_registration(device_allocator);

} // namespace stand_in
