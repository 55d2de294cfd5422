"""Times the peers that use PyTorch. grader-benchmark puts this folder on their PYTHONPATH."""

import statistics
from collections.abc import Callable

import torch

SAMPLES = 25
FLUSH_BYTES = 512 << 20


def median_microseconds(form: Callable[[], torch.Tensor]) -> float:
    """The median GPU time of a call, with L2 flushed before each."""
    flush = torch.zeros(FLUSH_BYTES // 4, device="cuda")
    for _ in range(3):
        form()
    times = []
    for _ in range(SAMPLES):
        start = torch.cuda.Event(enable_timing=True)
        end = torch.cuda.Event(enable_timing=True)
        # Reads leave no dirty lines in L2. They also keep the GPU busy while the host
        # queues the call, so that no host time falls between the events.
        for _ in range(8):
            flush.sum()
        start.record()
        form()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end))
    return statistics.median(times)
