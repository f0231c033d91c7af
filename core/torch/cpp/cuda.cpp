// CUDA's streams, transfers, graphs and compiler. Without GANZOO_CUDA, the last two say why they cannot work.
#include "bridge.h"

#include <ATen/core/Tensor.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/Event.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#ifdef GANZOO_CUDA
#include <ATen/DynamicLibrary.h>
#include <ATen/cuda/CUDAGraph.h>
#include <nvrtc.h>
#define WITH_CUDA(...) guarded([&] { __VA_ARGS__; })
#else
#define WITH_CUDA(...) strdup("this build has no CUDA graphs or NVRTC: its libtorch or the CUDA headers lack them")
#endif

namespace {

c10::impl::VirtualGuardImpl runtime() { return {c10::kCUDA}; }

c10::Device gpu(int index) { return {c10::kCUDA, static_cast<c10::DeviceIndex>(index)}; }

#ifdef GANZOO_CUDA
using Graph = at::cuda::CUDAGraph;

Graph *begin_capture(const at::Generator *const *generators, size_t count, Graph *earlier) {
  // The allocator cannot hand cached memory back during a capture, so it does that now.
  runtime().synchronizeDevice(runtime().getDevice().index());
  c10::getDeviceAllocator(c10::kCUDA)->emptyCache();
  auto graph = std::make_unique<Graph>();
  for (size_t i = 0; i < count; i++) graph->register_generator_state(*generators[i]);
  graph->capture_begin(earlier ? earlier->pool() : c10::MempoolId_t{0, 0});
  return graph.release();
}

#define NVRTC(function) reinterpret_cast<decltype(&function)>(library.sym(#function))

void compile_a_kernel() {
  // libtorch opens it in this way too, so both find the same files.
  const std::string name = "libnvrtc.so." + std::to_string(CUDART_VERSION / 1000);
  at::DynamicLibrary library(name.c_str(), nullptr, /*leak_handle=*/true);
  nvrtcProgram program;
  const char *source = "__global__ void root(float *x) { *x = sqrtf(*x); }";
  nvrtcResult result = NVRTC(nvrtcCreateProgram)(&program, source, nullptr, 0, nullptr, nullptr);
  if (result == NVRTC_SUCCESS) {
    result = NVRTC(nvrtcCompileProgram)(program, 0, nullptr);
    NVRTC(nvrtcDestroyProgram)(&program);
  }
  TORCH_CHECK(result == NVRTC_SUCCESS, NVRTC(nvrtcGetErrorString)(result));
}
#endif

} // namespace

extern "C" {

char *gz_use_device(int device) {
  return guarded([&] { runtime().setDevice(gpu(device)); });
}

char *gz_use_own_stream(int device) {
  return guarded([&] {
    runtime().setDevice(gpu(device));
    const c10::Stream current = runtime().getStream(gpu(device));
    if (current != runtime().getDefaultStream(gpu(device))) return;
    // Tensors made so far were queued on it.
    current.synchronize();
    runtime().exchangeStream(runtime().getStreamFromGlobalPool(gpu(device)));
  });
}

char *gz_device_memory(int device, size_t *bytes) {
  return guarded([&] { *bytes = c10::getDeviceAllocator(c10::kCUDA)->getMemoryInfo(gpu(device).index()).second; });
}

// Copies to the GPU `device`, or from it if `from` is there.
char *gz_transfer_start(const at::Tensor *from, int device, at::Tensor *to, c10::Event **arrived) {
  return guarded([&] {
    // Only a copy from or to pinned memory lets the host go on. libtorch pins the target of a download itself.
    *to = from->is_cpu() ? from->pin_memory().to(gpu(device), from->scalar_type(), /*non_blocking=*/true)
                         : from->to(c10::kCPU, from->scalar_type(), /*non_blocking=*/true);
    *arrived = new c10::Event(c10::kCUDA);
    (*arrived)->record(runtime().getStream(gpu(device)));
  });
}

char *gz_transfer_wait(const c10::Event *arrived) {
  return guarded([&] { arrived->synchronize(); });
}

void gz_transfer_free(c10::Event *arrived) { delete arrived; }

char *gz_graph_begin(void **graph, const at::Generator *const *generators, size_t count, void *earlier) {
  return WITH_CUDA(*graph = begin_capture(generators, count, static_cast<Graph *>(earlier)));
}

char *gz_graph_end(void *graph) { return WITH_CUDA(static_cast<Graph *>(graph)->capture_end()); }

char *gz_graph_replay(void *graph) { return WITH_CUDA(static_cast<Graph *>(graph)->replay()); }

char *gz_graph_free(void *graph) { return WITH_CUDA(delete static_cast<Graph *>(graph)); }

char *gz_compile_a_kernel() { return WITH_CUDA(compile_a_kernel()); }
}
