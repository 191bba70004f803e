"""The operators `torch.ops.hurstle.*`, with their rules for shapes, gradients and `vmap`.

All have one schema: an operation's text, its operands and the device. A plain eager call goes
straight to the same kernel, since the dispatcher's trips through Python would double its cost.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import Function, forward_ad

from hurstle._operators.batching import as_series
from hurstle._operators.operation import Operation
from hurstle.torch._launch import DTYPES, launch, operation_for

SCHEMA = (
    "(str text, Tensor[] inputs, SymInt[] integers, float[] numbers, Device device) -> Tensor[]"
)
_PLAIN = (torch.Tensor, torch.nn.Parameter)
_META = torch.device("meta")
_library = torch.library.Library("hurstle", "DEF")


class _Call:
    """All of a call but its tensors. It is no tuple, which torch.func would look into."""

    __slots__ = ("operation", "others")

    def __init__(self, operation: Operation, others: Sequence[Any]) -> None:
        self.operation, self.others = operation, others


def _keep(ctx: Any, call: _Call, inputs: Sequence[Any], results: Sequence[Any]) -> None:
    ctx.call = call
    ctx.save_for_backward(*((*inputs, *results) if call.operation.keeps_results else inputs))


def _gradients(ctx: Any, needs: Sequence[bool], cotangent: torch.Tensor) -> list[Any]:
    if torch._C._functorch.is_legacy_batchedtensor(cotangent):
        raise NotImplementedError(
            "hurstle's operators take neither vectorize=True nor is_grads_batched=True; "
            "use torch.func.jacrev or torch.vmap"
        )
    wanted = tuple([index for index, is_needed in enumerate(needs) if is_needed])
    backward = operation_for(ctx.call.operation.backward(wanted))
    cotangent = cotangent.float() if cotangent.element_size() < 4 else cotangent
    found = apply(backward, [*ctx.saved_tensors, cotangent], *ctx.call.others)
    gradients: list[Any] = [None] * len(needs)
    for index, gradient in zip(backward.wanted, found, strict=True):
        gradients[index] = gradient
    return gradients


class _Eager(Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(ctx: Any, call: _Call, *inputs: torch.Tensor) -> Any:
        results = launch(call.operation, inputs, *call.others)
        _keep(ctx, call, inputs, results)
        return tuple(results)

    @staticmethod
    def backward(ctx: Any, cotangent: torch.Tensor, *_labels: torch.Tensor) -> Any:
        return None, *_gradients(ctx, ctx.needs_input_grad[1:], cotangent)


# Function.apply only looks for torch.func before it calls this, and that takes a tenth of a call.
_apply_eagerly = super(Function, _Eager).apply  # type: ignore[misc, unused-ignore]


class _Transformed(_Eager):
    """For torch.func, which cannot use the gradient that an operator has registered."""

    generate_vmap_rule = True

    @staticmethod
    def forward(call: _Call, *inputs: torch.Tensor) -> Any:  # type: ignore[override, unused-ignore]
        return tuple(_dispatch(call.operation, list(inputs), *call.others))

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        _keep(ctx, inputs[0], inputs[1:], output)


def _dispatch(operation: Operation, *operands: Any) -> list[torch.Tensor]:
    results: list[torch.Tensor] = OPERATORS[operation.name](operation.text, *operands)
    return results


def apply(
    operation: Operation,
    inputs: list[torch.Tensor],
    integers: list[int],
    numbers: list[float],
    device: torch.device,
) -> list[torch.Tensor]:
    """Runs an operation outside torch.compile, by the quickest way that is right."""
    # Forward mode then refuses, where the other ways would drop its tangents.
    if torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0:
        return list(_Transformed.apply(_Call(operation, (integers, numbers, device)), *inputs))
    is_watched = torch._C._len_torch_dispatch_stack() or torch._C._is_tracing()
    needs_gradient = False
    for each in inputs:
        is_watched = is_watched or type(each) not in _PLAIN or each.is_neg()
        needs_gradient = needs_gradient or each.requires_grad
    if is_watched or device == _META:
        return _dispatch(operation, inputs, integers, numbers, device)
    if needs_gradient and torch.is_grad_enabled():
        operation.check_differentiable()
        return list(_apply_eagerly(_Call(operation, (integers, numbers, device)), *inputs))
    return launch(operation, inputs, integers, numbers, device)


def _kernel(text: str, *operands: Any) -> list[torch.Tensor]:
    return launch(operation_for(text), *operands)


def _fake(text: str, *operands: Any) -> list[torch.Tensor]:
    *given, device = operands
    results = operation_for(text).results(*given)
    return [torch.empty(shape, dtype=DTYPES[code], device=device) for shape, code in results]


def _setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    text, tensors, *others = inputs
    operation_for(text).check_differentiable()
    _keep(ctx, _Call(operation_for(text), others), tensors, output)


def _backward(ctx: Any, cotangents: list[torch.Tensor]) -> tuple[Any, ...]:
    # PyTorch takes an empty list for one of tensors, and wants the like for its gradient.
    scalars: list[Any] = [None if len(each) else [] for each in ctx.call.others[:2]]
    return None, _gradients(ctx, ctx.needs_input_grad[1], cotangents[0]), *scalars, None


def _batched(
    info: Any, in_dims: tuple[Any, ...], text: str, inputs: list[torch.Tensor], *others: Any
) -> tuple[list[torch.Tensor], list[int]]:
    operation, size, axes = operation_for(text), info.batch_size, in_dims[1]
    batched = [axis is not None for axis in axes]
    moved = [x if at is None else x.movedim(at, 0) for x, at in zip(inputs, axes, strict=True)]

    def run(given: list[torch.Tensor]) -> list[torch.Tensor]:
        return _dispatch(operation, given, *others)

    if operation.is_rowwise:
        results = as_series(torch, operation, run, size, moved, batched, (others[0], others[1]))
    else:
        pairs = list(zip(moved, batched, strict=True))
        each = [run([x[i] if is_batched else x for x, is_batched in pairs]) for i in range(size)]
        results = [torch.stack(parts) for parts in zip(*each, strict=True)]
    return results, [0] * len(results)


def _define(name: str) -> Any:
    qualified = f"hurstle::{name}"
    _library.define(name + SCHEMA, tags=(torch.Tag.pt2_compliant_tag,))
    _library.impl(name, _kernel, "CompositeExplicitAutograd")
    torch.library.register_fake(qualified, _fake, lib=_library)
    torch.library.register_autograd(
        qualified, _backward, setup_context=_setup_context, lib=_library
    )
    torch.library.register_vmap(qualified, _batched, lib=_library)
    return getattr(torch.ops.hurstle, name).default


OPERATORS = {name: _define(name) for kind in Operation.__subclasses__() for name in kind.names}

_library.define("snapshot(Tensor value) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
_library.impl("snapshot", torch.clone, "CompositeExplicitAutograd")
torch.library.register_fake("hurstle::snapshot", lambda value: value.clone(), lib=_library)
torch.library.register_vmap(
    "hurstle::snapshot",
    lambda _, axes, value: (torch.ops.hurstle.snapshot(value), axes[0]),
    lib=_library,
)


def snapshot(value: torch.Tensor) -> torch.Tensor:
    """A copy. Inductor would drop a plain one, and keep the original for the backward pass."""
    return torch.ops.hurstle.snapshot(value) if torch.compiler.is_compiling() else value.clone()
