// The devices, with their streams and generators. All work is done at once, so nothing ever waits.
#pragma once

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "memory.h"

namespace stand_in {

constexpr c10::DeviceIndex DEVICES = 2;

inline thread_local c10::StreamId current_streams[DEVICES] = {};

inline c10::DeviceIndex device_count() {
  const char *visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible && !*visible ? 0 : DEVICES;
}

inline c10::DeviceIndex index_of(c10::Device device) {
  TORCH_CHECK(device.index() < device_count(), "CUDA error: invalid device ordinal");
  return device.has_index() ? device.index() : current_device;
}

// A device that STAND_IN_TOO_OLD lists takes memory, and runs no kernel.
inline void check_runs_kernels(c10::DeviceIndex device) {
  static const char *too_old = std::getenv("STAND_IN_TOO_OLD");
  TORCH_CHECK(!too_old || !std::strchr(too_old, '0' + device),
              "CUDA error: no kernel image is available for execution on the device");
}

struct Guard : c10::impl::DeviceGuardImplInterface {
  static c10::Stream stream(c10::Device device, c10::StreamId id) {
    return c10::Stream(c10::Stream::UNSAFE, {c10::kCUDA, index_of(device)}, id);
  }

  c10::DeviceType type() const override { return c10::kCUDA; }
  c10::DeviceIndex deviceCount() const noexcept override { return device_count(); }
  c10::Device getDevice() const override { return {c10::kCUDA, current_device}; }
  c10::Device exchangeDevice(c10::Device device) const override {
    return {c10::kCUDA, std::exchange(current_device, index_of(device))};
  }
  void setDevice(c10::Device device) const override { current_device = index_of(device); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { current_device = device.index(); }

  c10::Stream getStream(c10::Device device) const override { return stream(device, current_streams[index_of(device)]); }
  c10::Stream getDefaultStream(c10::Device device) const override { return stream(device, 0); }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool) const override {
    static std::atomic<c10::StreamId> last = 0;
    return stream(device, ++last);
  }
  c10::Stream exchangeStream(c10::Stream next) const override {
    return stream(next.device(), std::exchange(current_streams[next.device_index()], next.id()));
  }

  void record(void **event, const c10::Stream &, c10::DeviceIndex, c10::EventFlag) const override { *event = event; }
  void block(void *, const c10::Stream &) const override {}
  bool queryEvent(void *) const override { return true; }
  bool queryStream(const c10::Stream &) const override { return true; }
  void synchronizeEvent(void *) const override {}
  void synchronizeStream(const c10::Stream &stream) const override { synchronizeDevice(stream.device_index()); }
  void synchronizeDevice(c10::DeviceIndex device) const override { count(READ_BACK, device, "synchronize"); }
};

struct Hooks : at::CUDAHooksInterface {
  explicit Hooks(at::CUDAHooksArgs) {}

  void init() const override {}
  bool isBuilt() const override { return true; }
  bool hasCUDA() const override { return device_count() > 0; }
  bool isAvailable() const override { return hasCUDA(); }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  int getNumGPUs() const override { return device_count(); }
  c10::DeviceIndex deviceCount() const override { return device_count(); }
  c10::DeviceIndex current_device() const override { return stand_in::current_device; }
  c10::DeviceIndex getCurrentDevice() const override { return stand_in::current_device; }
  void deviceSynchronize(c10::DeviceIndex device) const override { Guard().synchronizeDevice(device); }
  at::Allocator *getPinnedMemoryAllocator() const override { return pinned_allocator; }
  const at::Generator &getDefaultGenerator(c10::DeviceIndex) const override { return at::detail::getDefaultCPUGenerator(); }
  at::Generator getNewGenerator(c10::DeviceIndex) const override { return at::detail::createCPUGenerator(); }
};

inline const c10::impl::DeviceGuardImplRegistrar guard_registration(c10::kCUDA, new Guard);
inline const at::RegistererCUDAHooksRegistry hooks_registration("CUDAHooks", at::CUDAHooksRegistry(),
                                                                at::RegistererCUDAHooksRegistry::DefaultCreator<Hooks>);

} // namespace stand_in
