// What libtorch's dispatcher calls for a device tensor: the checks and the counts.
#pragma once

#include <ATen/Context.h>
#include <ATen/EmptyTensor.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "graphs.h"

namespace stand_in {

using Names = const std::set<std::string>;

// A GPU has one kernel for each of these, where the CPU has a composition.
inline Names WHOLE = {"aten::copy_", "aten::convolution", "aten::convolution_backward"};
// Beside the pointwise operations, these take a number as a CPU tensor.
inline Names TAKE_HOST_SCALARS = {"aten::fill_", "aten::floor_divide", "aten::masked_fill_", "aten::index_fill_"};
inline Names ROUND_TO_TF32 = {"aten::mm", "aten::addmm", "aten::bmm", "aten::baddbmm", "aten::convolution"};

// The one device of the arguments.
inline c10::DeviceIndex common_device(const c10::OperatorHandle &op, const Stack &arguments) {
  const auto &schema = op.schema();
  const bool takes_scalars = op.hasTag(at::Tag::pointwise) || TAKE_HOST_SCALARS.count(schema.name());
  std::optional<c10::Device> found;
  for (size_t index = 0; index < arguments.size(); index++) {
    if (arguments[index].isDevice()) return index_of(arguments[index].toDevice());
    for (const at::Tensor &tensor : tensors_in(arguments[index])) {
      const bool is_written = schema.is_mutable({c10::SchemaArgType::input, index});
      if (takes_scalars && tensor.is_cpu() && tensor.dim() == 0 && !is_written) continue;
      TORCH_CHECK(!found || *found == tensor.device(), schema.name(), " was given tensors on both ", *found, " and ", tensor.device());
      found = tensor.device();
    }
  }
  return found->index();
}

// Whether the host waits for a value, or for a size that depends on values.
inline bool reads_back(const c10::OperatorHandle &op, const Stack &arguments) {
  if (op.schema().name() != "aten::index")
    return op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape);
  const auto indices = tensors_in(arguments[1]);
  return std::any_of(indices.begin(), indices.end(), [](const at::Tensor &it) { return it.scalar_type() == at::kBool; });
}

inline const std::string &kind_of_copy(const at::Tensor &to, const at::Tensor &from, bool is_non_blocking) {
  if (to.device() == from.device()) return LAUNCH;
  if (is_non_blocking && is_pinned((to.is_cpu() ? to : from).storage())) return PREFETCH;
  return to.is_cpu() ? READ_BACK : TRANSFER;
}

inline bool changes_layout(const at::Tensor &to, const at::Tensor &from) {
  return to.dim() == 4 && to.sizes() == from.sizes() && to.is_contiguous() != from.is_contiguous() &&
         to.is_contiguous(at::MemoryFormat::ChannelsLast) != from.is_contiguous(at::MemoryFormat::ChannelsLast);
}

// Checks and counts a call, and gives its device.
inline c10::DeviceIndex admit(const c10::OperatorHandle &op, const Stack &arguments) {
  const std::string &name = op.schema().name();
  std::string kind;
  c10::DeviceIndex device;
  if (name == "aten::copy_") {
    const at::Tensor &to = arguments[0].toTensor(), &from = arguments[1].toTensor();
    kind = kind_of_copy(to, from, arguments[2].toBool());
    device = (to.is_cuda() ? to : from).device().index();
    if (kind == LAUNCH && changes_layout(to, from)) count(NOTE, device, "change of layout");
  } else {
    kind = reads_back(op, arguments) ? READ_BACK : LAUNCH;
    device = common_device(op, arguments);
  }
  if (kind == LAUNCH) check_runs_kernels(device);
  TORCH_CHECK(!capturing || kind == LAUNCH, name, " is a ", kind, ", which a graph cannot capture");
  count(kind, device, c10::toString(op.operator_name()));
  const bool may_round = at::globalContext().allowTF32CuDNN() || at::globalContext().allowTF32CuBLAS();
  if (may_round && ROUND_TO_TF32.count(name)) count(NOTE, device, "TF32");
  return device;
}

inline void kernel(const c10::OperatorHandle &op, Stack *stack) {
  const Stack arguments = torch::jit::pop(*stack, op.schema().arguments().size());
  const bool only_allocates = op.schema().name() == "aten::resize_";
  const auto device = only_allocates ? common_device(op, arguments) : admit(op, arguments);
  Graph *graph = only_allocates ? nullptr : capturing;
  if (graph) graph->add(op, arguments, device);
  const Stack results = call_on_host(op, arguments, device);
  if (graph) graph->add_results(results);
  stack->insert(stack->end(), results.begin(), results.end());
}

// A view reads no memory, so the CPU's kernel suits any device.
inline void view(const c10::OperatorHandle &op, Stack *stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

inline const c10::DispatchKeySet CUDA_KEYS(c10::DispatchKey::CUDA);

inline at::Tensor empty(at::IntArrayRef sizes, std::optional<at::ScalarType> type, std::optional<at::Layout>,
                        std::optional<at::Device> device, std::optional<bool>, std::optional<at::MemoryFormat> format) {
  const c10::DeviceGuard guard(*device);
  return at::detail::empty_generic(sizes, device_allocator, CUDA_KEYS, c10::dtype_or_default(type), format);
}

inline at::Tensor empty_strided(at::IntArrayRef sizes, at::IntArrayRef strides, std::optional<at::ScalarType> type,
                                std::optional<at::Layout>, std::optional<at::Device> device, std::optional<bool>) {
  const c10::DeviceGuard guard(*device);
  return at::detail::empty_strided_generic(sizes, strides, device_allocator, CUDA_KEYS, c10::dtype_or_default(type));
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
  library.impl("empty.memory_format", empty).impl("empty_strided", empty_strided);
  auto &dispatcher = c10::Dispatcher::singleton();
  for (const auto &name : dispatcher.getAllOpNames()) {
    const auto op = dispatcher.findSchema(name);
    if (!op || name.getNamespace() != "aten" || op->hasKernelForDispatchKey(c10::DispatchKey::CUDA)) continue;
    const bool is_whole = WHOLE.count(name.name) && name.overload_name.empty();
    if (!is_whole && !op->hasKernelForDispatchKey(c10::DispatchKey::CPU)) continue;
    const auto &results = op->schema().returns();
    const bool is_view = !results.empty() && results[0].alias_info() && !results[0].alias_info()->isWrite();
    library.impl(c10::toString(name).c_str(), is_view ? torch::CppFunction::makeFromBoxedFunction<&view>()
                                                      : torch::CppFunction::makeFromBoxedFunction<&kernel>());
  }
}

} // namespace stand_in
