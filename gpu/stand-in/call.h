// Runs an operation's CPU kernel on the memory of device tensors.
#pragma once

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/record_function.h>

#include "memory.h"

namespace stand_in {

using Stack = torch::jit::Stack;

// `value`, with `change` applied to each tensor in it.
inline c10::IValue map_tensors(const c10::IValue &value, c10::function_ref<at::Tensor(const at::Tensor &)> change) {
  if (value.isTensor() && value.toTensor().defined()) return change(value.toTensor());
  if (!value.isList()) return value;
  auto list = value.toList().copy();
  for (size_t index = 0; index < list.size(); index++) list.set(index, map_tensors(list.get(index), change));
  return list;
}

inline std::vector<at::Tensor> tensors_in(c10::ArrayRef<c10::IValue> values) {
  std::vector<at::Tensor> found;
  for (const auto &value : values) map_tensors(value, [&](const at::Tensor &tensor) { return found.emplace_back(tensor); });
  return found;
}

inline void shape_like(const at::Tensor &tensor, const at::Tensor &model) {
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(model.sizes(), model.strides(), model.storage_offset());
}

// A tensor of the shape and type of `model`, in other storage.
inline at::Tensor relocated(const at::Tensor &model, c10::Storage storage) {
  const auto key = storage.device().is_cuda() ? c10::DispatchKey::CUDA : c10::DispatchKey::CPU;
  const at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKeySet(key), model.dtype());
  shape_like(tensor, model);
  return tensor;
}

inline at::Tensor host_alias(const at::Tensor &tensor) {
  return relocated(tensor, tensor.is_cuda() ? on_host(tensor.storage()) : tensor.storage());
}

// What a kernel calls is hidden from autograd and from traces, as it is on a GPU.
struct InsideKernel {
  at::AutoDispatchBelowADInplaceOrView direct;
  at::DisableRecordFunctionGuard unobserved;
};

// Takes the arguments of `op`, and gives its results. Those that are new lie on `device`.
inline Stack call_on_host(const c10::OperatorHandle &op, Stack stack, c10::DeviceIndex device) {
  const InsideKernel inside;
  std::vector<std::pair<at::Tensor, at::Tensor>> aliases;
  const auto to_host = [&](const at::Tensor &tensor) {
    if (!tensor.is_cuda()) return tensor;
    for (const auto &[original, alias] : aliases) {
      if (original.is_same(tensor)) return alias;
      // Kernels refuse some overlaps, which they find by comparing storage.
      if (original.is_alias_of(tensor)) return aliases.emplace_back(tensor, relocated(tensor, alias.storage())).second;
    }
    return aliases.emplace_back(tensor, host_alias(tensor)).second;
  };
  for (auto &argument : stack) argument = argument.isDevice() ? c10::Device(c10::kCPU) : map_tensors(argument, to_host);

  op.callBoxed(stack);

  // An `out` tensor may have been resized.
  for (const auto &[original, alias] : aliases) {
    if (alias.storage().data() != flipped(original.storage().data())) {
      original.storage().set_data_ptr_noswap(on_device(alias.storage(), device));
      original.storage().set_nbytes(alias.storage().nbytes());
    }
    if (alias.sizes() != original.sizes() || alias.strides() != original.strides()) shape_like(original, alias);
  }
  const auto to_device = [&](const at::Tensor &result) {
    for (const auto &[original, alias] : aliases)
      if (alias.is_same(result)) return original;
    return relocated(result, storage_of(result.storage().nbytes(), on_device(result.storage(), device), device_allocator));
  };
  for (auto &result : stack) result = map_tensors(result, to_device);
  return stack;
}

} // namespace stand_in
