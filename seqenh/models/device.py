"""Choosing where to compute."""

import logging
from contextlib import AbstractContextManager

import torch

from seqenh.errors import InputError

log = logging.getLogger(__name__)


def find_device(wanted: str) -> torch.device:
    """The device for auto, cpu, gpu, cuda or cuda:N. A missing one is an error."""
    gpus = torch.cuda.device_count()
    if wanted == "cpu" or (wanted == "auto" and not gpus):
        return torch.device("cpu")
    index = int(wanted.partition(":")[2] or 0)
    if index >= gpus:
        present = ", ".join(["cpu", *(f"cuda:{number}" for number in range(gpus))])
        raise InputError(f"a GPU was asked for ({wanted}), but PyTorch finds only: {present}.")
    return torch.device("cuda", index)


def choose_device(wanted: str) -> torch.device:
    """Find the device, and announce it."""
    device = find_device(wanted)
    if device.type == "cuda":
        log.info("Device: %s (%s)", device, torch.cuda.get_device_name(device))
    else:
        log.info("Device: CPU, %d threads", torch.get_num_threads())
    return device


def fastest_precision(device: torch.device) -> str:
    """Mixed precision where the hardware has it. Emulated, it is slower than fp32."""
    if device.type == "cuda":
        return "bf16-mixed" if torch.cuda.is_bf16_supported(False) else "16-mixed"
    capabilities = torch.cpu.get_capabilities()
    has_bf16 = capabilities.get("avx512_bf16") or capabilities.get("amx_bf16")
    return "bf16-mixed" if has_bf16 else "32-true"


def exact_convolutions() -> AbstractContextManager[None]:
    """cuDNN rounds fp32 to TF32 by default, which would make scores depend on the device."""
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
