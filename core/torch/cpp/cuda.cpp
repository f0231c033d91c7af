// CUDA graphs and streams. Without GANZOO_CUDA, each call says why it cannot work.
#include "bridge.h"

#ifdef GANZOO_CUDA
#include <ATen/core/Generator.h>
#include <ATen/cuda/CUDAGraph.h>
#include <c10/cuda/CUDAFunctions.h>
#include <c10/cuda/CUDAStream.h>
#define WITH_CUDA(...) guarded([&] { __VA_ARGS__; })
#else
#include <cstddef>
#define WITH_CUDA(...) strdup("this build has no CUDA graphs or streams: its libtorch or the CUDA headers lack them")
#endif

extern "C" {

char *gz_use_own_stream(int device) {
  return WITH_CUDA(const auto index = static_cast<c10::DeviceIndex>(device); c10::cuda::set_device(index);
                   // The pool goes round 32 streams, so a thread keeps the one it has.
                   if (c10::cuda::getCurrentCUDAStream(index) != c10::cuda::getDefaultCUDAStream(index)) return;
                   // Tensors made so far were queued on another stream.
                   c10::cuda::getCurrentCUDAStream(index).synchronize();
                   c10::cuda::setCurrentCUDAStream(c10::cuda::getStreamFromPool(false, index)));
}

char *gz_graph_begin(void **graph, void *const *generators, size_t count) {
  return WITH_CUDA(auto created = std::make_unique<at::cuda::CUDAGraph>();
                   for (size_t i = 0; i < count; i++)
                       created->register_generator_state(*static_cast<at::Generator *>(generators[i]));
                   // Thread-local, so that the other runs of a comparison go on during a capture.
                   created->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal); *graph = created.release());
}

char *gz_graph_end(void *graph) { return WITH_CUDA(static_cast<at::cuda::CUDAGraph *>(graph)->capture_end()); }

char *gz_graph_replay(void *graph) { return WITH_CUDA(static_cast<at::cuda::CUDAGraph *>(graph)->replay()); }

char *gz_graph_free(void *graph) { return WITH_CUDA(delete static_cast<at::cuda::CUDAGraph *>(graph)); }
}
