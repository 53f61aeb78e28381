"""Which of a distributed run's processes this is. It loads no library, so it can be asked first."""

import os

from seqenh.settings.models import TrainerSettings


def layout(settings: TrainerSettings) -> dict[str, object]:
    """Devices per node and nodes: as torchrun started them, or else as the settings say."""
    if "LOCAL_WORLD_SIZE" not in os.environ:
        return {"devices": settings.devices, "num_nodes": settings.num_nodes}
    devices = int(os.environ["LOCAL_WORLD_SIZE"])
    return {"devices": devices, "num_nodes": int(os.environ["WORLD_SIZE"]) // devices}


def is_distributed(settings: TrainerSettings) -> bool:
    devices, nodes = layout(settings).values()
    return nodes != 1 or (len(devices) > 1 if isinstance(devices, list) else devices != 1)


def is_helper(settings: TrainerSettings) -> bool:
    """Whether this process only lends its device. The first one alone writes and reports."""
    names = ("RANK", "LOCAL_RANK", "NODE_RANK", "SLURM_PROCID")
    return is_distributed(settings) and any(int(os.environ.get(name, 0)) for name in names)
