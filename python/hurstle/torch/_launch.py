"""Running an operation on plain tensors, in PyTorch's memory and on its current stream."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NoReturn

import torch

from hurstle import _core
from hurstle._operators.operation import Operation
from hurstle._runtime import devices, plans

# In the order of hst_dtype.
DTYPES = (
    *(torch.float64, torch.float32, torch.int8, torch.int16, torch.int32, torch.int64),
    *(torch.uint8, torch.uint16, torch.uint32, torch.uint64, torch.bool),
    *(torch.float16, torch.bfloat16),
)
CODES = {dtype: code for code, dtype in enumerate(DTYPES)}
HOST_CARD = -1


def operation_for(text: str) -> Operation:
    return plans.find(text) or plans.keep(text, Operation.parse(text), 0)


def _refuse(tensor: torch.Tensor, card: int) -> NoReturn:
    if tensor.dtype not in CODES:
        raise TypeError(f"hurstle takes no tensor of {tensor.dtype}")
    where = "the CPU" if card == HOST_CARD else f"cuda:{card}"
    raise ValueError(
        f"a tensor is on {tensor.device}, where one on {where} is needed: all of a call's must be "
        "on the CPU, or on one CUDA device"
    )


def _run_first(operation: Operation, card: int, arguments: tuple[Any, ...]) -> None:
    """The first run on a device plans, so it shows the size that the cache should count."""
    devices.open_device("cpu" if card == HOST_CARD else f"cuda:{card}")
    _, size = plans.measured(lambda: _core.operation_run(*arguments))
    operation.cards[card] = size
    plans.keep(operation.text, operation, sum(operation.cards.values()))


def launch(
    operation: Operation,
    inputs: Sequence[torch.Tensor],
    integers: list[int],
    numbers: list[float],
    device: torch.device,
) -> list[torch.Tensor]:
    results, outputs, views = [], [], []
    for shape, code in operation.results(inputs, integers, numbers):
        # PyTorch reads sizes faster than a tuple of them.
        made = torch.empty(*shape or [shape], dtype=DTYPES[code], device=device)
        results.append(made)
        outputs.append((made.data_ptr(), code, shape, None))
    card = made.get_device()
    if not (made.is_cuda or made.is_cpu):
        raise ValueError(f"hurstle's operators run on the CPU and CUDA, not on {device}")
    place = made.device
    for each in inputs:
        if each.device != place or (dtype := CODES.get(each.dtype)) is None:
            _refuse(each, card)
        views.append((each.data_ptr(), dtype, each.shape, each.stride()))
    # torch.cuda.current_stream would take a third of a call's time. Triton asks in this way too.
    stream = 0 if card == HOST_CARD else torch._C._cuda_getCurrentRawStream(card)
    arguments = (operation.handle, card, stream, views, outputs, integers, numbers)
    try:
        if card in operation.cards:
            _core.operation_run(*arguments)
        else:
            _run_first(operation, card, arguments)
    except MemoryError:
        if card == HOST_CARD or torch.cuda.is_current_stream_capturing():
            raise
        # PyTorch's cache may hold all that is free.
        torch.cuda.empty_cache()
        plans.retrying(_core.operation_run, *arguments)
    return results
