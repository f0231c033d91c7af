// Records the operations that reach the CPU backend, and calls them again on the same tensors.
#include "bridge.h"

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/tensor.h>
#include <torch/library.h>

namespace {

// This key lies below autograd, and libtorch leaves it to other libraries.
constexpr auto KEY = c10::DispatchKey::Fake;

struct Call {
  c10::OperatorHandle op;
  torch::jit::Stack arguments;
  // Where the results go, if the operation has no form that writes them in place.
  std::vector<at::Tensor> copy_to;
};
using Tape = std::vector<Call>;

// Rust's offer to replay an operation itself, given its name, its result and its operands.
using Direct = bool (*)(const char *, const at::Tensor *, const at::Tensor *const *, size_t);

thread_local Tape *recording = nullptr;
thread_local Direct direct = nullptr;

// The same storage, with a shape that later operations cannot change.
c10::IValue frozen(const c10::IValue &value) {
  if (value.isTensor() && value.toTensor().defined()) return value.toTensor().variable_data();
  if (!value.isTensorList()) return value;
  c10::List<at::Tensor> list;
  for (const at::Tensor &tensor : value.toTensorVector()) list.push_back(tensor.variable_data());
  return list;
}

std::optional<c10::OperatorHandle> out_form(const c10::FunctionSchema &schema) {
  const auto &plain = schema.arguments();
  for (const char *name : {"out", "grad_input", "IntList_out", "Scalar_out", "Tensor_out", "self_out"}) {
    const auto op = c10::Dispatcher::singleton().findSchema({schema.name(), name});
    if (!op || op->schema().arguments().size() != plain.size() + schema.returns().size()) continue;
    const auto same = [](const c10::Argument &a, const c10::Argument &b) { return *a.type() == *b.type(); };
    const auto &full = op->schema().arguments();
    if (std::equal(plain.begin(), plain.end(), full.begin(), same) && full[plain.size()].is_out()) return op;
  }
  return std::nullopt;
}

// Numbers become tensors of the type that the arithmetic rounds them to, a list of axes becomes one of integers,
// and lists of tensors are spread out.
bool replays_directly(const Call &call, const torch::jit::Stack &stack) {
  const auto &schema = call.op.schema();
  if (schema.returns().size() != 1 || !stack.back().isTensor() || !stack.back().toTensor().defined()) return false;
  const auto result = stack.back().toTensor().variable_data();
  if (!result.is_floating_point()) return false;
  std::vector<at::Tensor> operands;
  for (const auto &argument : call.arguments) {
    if (argument.isTensorList())
      for (const auto &tensor : argument.toTensorVector()) operands.push_back(tensor);
    else if (argument.isIntList())
      operands.push_back(at::tensor(argument.toIntVector()));
    else if (argument.isScalar())
      operands.push_back(at::scalar_tensor(argument.toScalar(), at::kDouble).to(result.scalar_type()));
    else if (argument.isTensor() && argument.toTensor().defined()) {
      const auto &tensor = argument.toTensor();
      operands.push_back(tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor.to(result.scalar_type()) : tensor);
    }
  }
  std::vector<const at::Tensor *> pointers;
  for (const auto &operand : operands) pointers.push_back(&operand);
  return direct(c10::toString(schema.operator_name()).c_str(), &result, pointers.data(), pointers.size());
}

void record(const c10::OperatorHandle &op, c10::DispatchKeySet keys, torch::jit::Stack *stack) {
  const auto &schema = op.schema();
  Call call{op, {}, {}};
  for (const auto &argument : torch::jit::last(*stack, schema.arguments().size())) call.arguments.push_back(frozen(argument));
  c10::impl::ExcludeDispatchKeyGuard inner(KEY);
  op.redispatchBoxed(keys & c10::DispatchKeySet(c10::DispatchKeySet::FULL_AFTER, KEY), stack);

  if (!recording || op.hasTag(at::Tag::inplace_view) || schema.name().rfind("aten::empty", 0) == 0) return;
  if (schema.is_mutable()) {
    if (!replays_directly(call, *stack)) recording->push_back(std::move(call));
    return;
  }
  bool complete = true, fresh = false;
  for (const auto &result : torch::jit::last(*stack, schema.returns().size())) {
    call.copy_to.push_back(result.isTensor() ? frozen(result).toTensor() : at::Tensor());
    const at::Tensor &tensor = call.copy_to.back();
    const auto shares = [&](const c10::IValue &it) { return it.isTensor() && it.toTensor().defined() && it.toTensor().is_alias_of(tensor); };
    complete &= tensor.defined();
    fresh |= tensor.defined() && std::none_of(call.arguments.begin(), call.arguments.end(), shares);
  }
  // A view needs no replay, since addresses never move.
  if (!fresh || replays_directly(call, *stack)) return;
  if (const auto in_place = complete ? out_form(schema) : std::nullopt) {
    call.op = *in_place;
    call.arguments.insert(call.arguments.end(), call.copy_to.begin(), call.copy_to.end());
    call.copy_to.clear();
  }
  recording->push_back(std::move(call));
}

} // namespace

extern "C" {

Tape *gz_tape_begin(Direct offer) {
  static const auto *registration = [] {
    auto *library = new torch::Library(torch::Library::IMPL, "_", KEY, __FILE__, __LINE__);
    library->fallback(torch::CppFunction::makeFromBoxedFunction<&record>());
    return library;
  }();
  (void)registration;
  c10::impl::tls_set_dispatch_key_included(KEY, true);
  direct = offer;
  return recording = new Tape;
}

size_t gz_tape_position() { return recording->size(); }

void gz_tape_end() {
  c10::impl::tls_set_dispatch_key_included(KEY, false);
  recording = nullptr;
}

char *gz_tape_replay(const Tape *tape, size_t from, size_t to) {
  return guarded([&] {
    at::AutoDispatchBelowADInplaceOrView below_autograd;
    torch::jit::Stack stack;
    for (size_t index = from; index < to; index++) {
      const Call &call = (*tape)[index];
      stack = call.arguments;
      call.op.callBoxed(stack);
      for (size_t i = 0; i < call.copy_to.size(); i++)
        if (call.copy_to[i].defined()) call.copy_to[i].copy_(stack[i].toTensor());
    }
  });
}

void gz_tape_free(Tape *tape) { delete tape; }
}
