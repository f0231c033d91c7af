// What tch does not bind and every libtorch has.
#include "bridge.h"

#include <ATen/Context.h>
#include <ATen/EmptyTensor.h>
#include <ATen/TensorIterator.h>
#include <ATen/TracerMode.h>
#include <ATen/ops/convolution_backward.h>
#include <ATen/ops/leaky_relu.h>
#include <ATen/ops/native_layer_norm_backward.h>
#include <ATen/record_function.h>
#include <sstream>
#include <torch/csrc/autograd/function.h>
#include <torch/csrc/autograd/functions/utils.h>

using Backward = char *(*)(void *closure, const at::Tensor *gradient, const bool *wanted, at::Tensor **results);
using Release = void (*)(void *closure);

namespace {

struct RustDerivative : torch::autograd::Node {
  void *closure;
  Backward backward;
  Release release;
  // Each input's count of changes in place, and what it was when the input was saved.
  std::vector<std::pair<c10::VariableVersion, uint32_t>> versions;

  RustDerivative(void *closure, Backward backward, Release release)
      : closure(closure), backward(backward), release(release) {}
  ~RustDerivative() override { release(closure); }

  torch::autograd::variable_list apply(torch::autograd::variable_list &&gradients) override {
    const size_t count = num_outputs();
    torch::autograd::variable_list results(count);
    if (!gradients[0].defined()) return results;
    for (const auto &[version, saved] : versions)
      TORCH_CHECK(version.current_version() == saved, "a layer's input was changed in place before its gradient was taken");
    c10::SmallVector<bool, 4> wanted(count);
    c10::SmallVector<at::Tensor *, 4> slots(count);
    for (size_t i = 0; i < count; i++) {
      wanted[i] = task_should_compute_output(i);
      slots[i] = &results[i];
    }
    const char *error = backward(closure, &gradients[0], wanted.data(), slots.data());
    TORCH_CHECK(!error, error);
    return results;
  }
};

thread_local std::ostringstream trace;
thread_local int trace_depth = 0;
thread_local at::CallbackHandle trace_callback;

std::unique_ptr<at::ObserverContext> enter_operation(const at::RecordFunction &operation) {
  // A copy between devices may lie deep within another operation.
  if (std::strcmp(operation.name(), "aten::copy_") == 0) {
    const auto to = operation.inputs()[0].toTensor().device(), from = operation.inputs()[1].toTensor().device();
    if (to != from) trace << "aten::copy_(" << from << "->" << to << ")\n";
  }
  if (trace_depth++ > 0) return nullptr;
  trace << operation.name();
  for (const c10::IValue &input : operation.inputs()) {
    if (input.isScalar()) trace << ' ' << input;
    if (input.isTensor() && input.toTensor().defined()) trace << ' ' << input.toTensor().sizes();
  }
  trace << '\n';
  return nullptr;
}

void leave_operation(const at::RecordFunction &, at::ObserverContext *) { trace_depth--; }

} // namespace

extern "C" {

char *gz_set_derivative(const at::Tensor *output, const at::Tensor *const *inputs, size_t count, void *closure,
                        Backward backward, Release release) {
  return guarded([&] {
    auto node = std::shared_ptr<RustDerivative>(new RustDerivative(closure, backward, release),
                                                torch::autograd::deleteNode);
    torch::autograd::variable_list variables;
    for (size_t i = 0; i < count; i++) variables.push_back(*inputs[i]);
    for (const auto &variable : variables)
      node->versions.emplace_back(variable.unsafeGetTensorImpl()->version_counter(), variable._version());
    node->set_next_edges(torch::autograd::collect_next_edges(variables));
    torch::autograd::set_history(*output, node);
  });
}

void gz_assign(at::Tensor *slot, const at::Tensor *value) { *slot = *value; }

bool gz_grad_enabled() { return c10::GradMode::is_enabled(); }

bool gz_is_tracing() { return at::tracer::impl::is_dispatch_enabled(); }

void gz_trace_begin() {
  trace.str("");
  trace_depth = 0;
  trace_callback = at::addThreadLocalCallback(at::RecordFunctionCallback(enter_operation, leave_operation)
                                                  .needsInputs(true)
                                                  .scopes({at::RecordScope::FUNCTION}));
}

char *gz_trace_end() {
  at::removeCallback(trace_callback);
  return strdup(trace.str().c_str());
}

void gz_allow_tf32(bool allow) {
  at::globalContext().setAllowTF32CuBLAS(allow);
  at::globalContext().setAllowTF32CuDNN(allow);
}

// `at::parallel_for` is inline, and would need this file built against libtorch's own OpenMP. An iterator is not.
char *gz_in_parallel(size_t count, const void *work, void (*call)(const void *work, size_t start, size_t end)) {
  return guarded([&] {
    const at::Tensor items = at::detail::empty_cpu({static_cast<int64_t>(count)}, at::kByte);
    const auto *first = static_cast<const char *>(items.const_data_ptr());
    const auto share = [&](char **at, const int64_t *, int64_t length) { call(work, *at - first, *at - first + length); };
    at::TensorIteratorConfig().add_const_input(items).build().for_each(share, 1);
  });
}

uint64_t gz_digest(const char *bytes, size_t length) { return std::hash<std::string_view>()({bytes, length}); }

char *gz_leaky_relu(const at::Tensor *input, double slope, at::Tensor *result) {
  return guarded([&] {
    // Writing over a view costs its gradient two more kernels, which matter more to a GPU than the memory does.
    const bool is_spare = input->use_count() == 1 && input->storage().use_count() == 1 && !input->is_cuda();
    *result = is_spare ? input->detach() : at::leaky_relu(input->detach(), slope);
    if (is_spare) at::leaky_relu_(*result, slope);
  });
}

char *gz_standardize_backward(const at::Tensor *gradient, const at::Tensor *input, const at::Tensor *mean,
                              const at::Tensor *inverse_deviation, at::Tensor *result) {
  return guarded([&] {
    *result = std::get<0>(at::native_layer_norm_backward(*gradient, *input, {input->size(1)}, *mean, *inverse_deviation,
                                                         std::nullopt, std::nullopt, {true, false, false}));
  });
}

char *gz_convolution_backward(const at::Tensor *gradient, const at::Tensor *input, const at::Tensor *filter,
                              int64_t stride, int64_t padding, int64_t groups, bool of_filter, at::Tensor *result) {
  return guarded([&] {
    auto gradients = at::convolution_backward(*gradient, *input, *filter, std::nullopt, {stride, stride},
                                              {padding, padding}, {1, 1}, false, {0, 0}, groups,
                                              {!of_filter, of_filter, false});
    *result = of_filter ? std::get<1>(gradients) : std::get<0>(gradients);
  });
}

void *gz_new_generator(int device, char **error) {
  at::Generator *generator = nullptr;
  *error = guarded([&] {
    const auto &hooks = at::globalContext().getAcceleratorHooksInterface(at::kCUDA);
    generator = new at::Generator(hooks.getNewGenerator(static_cast<c10::DeviceIndex>(device)));
  });
  return generator;
}

void gz_free_generator(at::Generator *generator) { delete generator; }

char *gz_seed_generator(at::Generator *generator, uint64_t seed) {
  return guarded([&] { generator->set_current_seed(seed); });
}

char *gz_fill_normal(at::Generator *generator, at::Tensor *tensor) {
  return guarded([&] { tensor->normal_(0, 1, *generator); });
}

char *gz_fill_uniform(at::Generator *generator, at::Tensor *tensor) {
  return guarded([&] { tensor->uniform_(0, 1, *generator); });
}

char *gz_fill_indices(at::Generator *generator, at::Tensor *tensor, int64_t bound) {
  return guarded([&] { tensor->random_(bound, *generator); });
}
}
