// CUDA graphs, with their rules: a capture changes nothing, allows no wait, and freezes addresses and host numbers.
#pragma once

#include <set>

#include "call.h"
#include "devices.h"

namespace stand_in {

struct Graph {
  struct Launch {
    c10::OperatorHandle op;
    Stack arguments;
    std::vector<at::Tensor> results;
  };

  c10::DeviceIndex device = current_device;
  c10::StreamId stream = current_streams[device];
  c10::MempoolId_t pool;
  std::vector<at::Generator> generators;
  std::vector<Launch> launches;
  // Shapes come from running each kernel, so a capture undoes what they wrote.
  std::vector<std::pair<c10::Storage, std::string>> contents_before;
  std::set<const c10::StorageImpl *> seen;

  // Called before the kernel runs.
  void add(const c10::OperatorHandle &op, const Stack &arguments, c10::DeviceIndex on) {
    TORCH_CHECK(on == device && current_streams[on] == stream, op.schema().name(), " is not on the capturing stream");
    const auto freeze = [&](const at::Tensor &tensor) {
      const InsideKernel inside;
      if (!tensor.is_cuda()) return tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor : tensor.clone();
      const c10::Storage &storage = tensor.storage();
      if (storage.nbytes() > 0 && seen.insert(storage.unsafeGetStorageImpl()).second)
        contents_before.emplace_back(storage, std::string(static_cast<char *>(flipped(storage.data())), storage.nbytes()));
      return relocated(tensor, storage);
    };
    Stack frozen;
    for (const auto &argument : arguments) {
      TORCH_CHECK(!argument.isGenerator() || std::count(generators.begin(), generators.end(), argument.toGenerator()),
                  op.schema().name(), " draws from a generator that the graph has not registered");
      frozen.push_back(map_tensors(argument, freeze));
    }
    launches.push_back({op, std::move(frozen), {}});
  }

  void add_results(const Stack &results) {
    for (const at::Tensor &result : tensors_in(results)) {
      seen.insert(result.storage().unsafeGetStorageImpl());
      launches.back().results.push_back(relocated(result, result.storage()));
    }
  }

  void undo() {
    for (const auto &[storage, bytes] : std::exchange(contents_before, {}))
      bytes.copy(static_cast<char *>(flipped(storage.data())), bytes.size());
  }

  void replay() const {
    count(LAUNCH, device, "graph replay");
    const InsideKernel inside;
    for (const auto &[op, arguments, places] : launches) {
      const auto results = tensors_in(call_on_host(op, arguments, device));
      for (size_t index = 0; index < places.size(); index++)
        if (!places[index].is_alias_of(results[index])) host_alias(places[index]).copy_(host_alias(results[index]));
    }
  }
};

// Autograd runs a backward pass on a thread of its own, so this is not thread-local.
inline Graph *capturing = nullptr;

} // namespace stand_in

enum cudaStreamCaptureMode : int {};

namespace at::cuda {

// It has the symbols of libtorch's class, and fits in its memory.
struct C10_EXPORT CUDAGraph {
  CUDAGraph(bool keep_graph);
  ~CUDAGraph();
  void register_generator_state(const at::Generator &generator);
  void capture_begin(c10::MempoolId_t pool, cudaStreamCaptureMode mode);
  void capture_end();
  void replay();
  c10::MempoolId_t pool();

  std::unique_ptr<stand_in::Graph> graph;
};

CUDAGraph::CUDAGraph(bool) : graph(new stand_in::Graph) {}

CUDAGraph::~CUDAGraph() = default;

void CUDAGraph::register_generator_state(const at::Generator &generator) { graph->generators.push_back(generator); }

void CUDAGraph::capture_begin(c10::MempoolId_t pool, cudaStreamCaptureMode) {
  TORCH_CHECK(graph->stream != 0, "CUDA graphs must be captured on a non-default stream");
  TORCH_CHECK(!stand_in::capturing, "another capture is under way in this process");
  static c10::CaptureId_t pools = 0;
  const bool is_shared = pool != c10::MempoolId_t{0, 0};
  graph->pool = is_shared ? pool : c10::MempoolId_t{++pools, 0};
  stand_in::count(stand_in::NOTE, graph->device, is_shared ? "capture in a shared pool" : "capture in a new pool");
  stand_in::capturing = graph.get();
}

void CUDAGraph::capture_end() { std::exchange(stand_in::capturing, nullptr)->undo(); }

void CUDAGraph::replay() { graph->replay(); }

c10::MempoolId_t CUDAGraph::pool() { return graph->pool; }

} // namespace at::cuda
