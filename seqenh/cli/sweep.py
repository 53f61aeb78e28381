"""--multirun: Hydra's sweeper and launchers, with each job a command of its own."""

import subprocess
import sys
import time
from typing import Any
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig

from seqenh.cli.compose import Request, compose_config, override_key, parseable, quoted
from seqenh.errors import InputError


class _Job:
    """A fresh process, so that a job may itself start one for each of its devices."""

    def __init__(self, command: list[str], keys: list[str], numbered: bool) -> None:
        self.command, self.keys, self.numbered = command, keys, numbered

    def run(self) -> None:
        job = HydraConfig.get()
        values = dict(override.lstrip("+").split("=", 1) for override in job.overrides.task)
        overrides = [f"{key}={values[f'value{n}']}" for n, key in enumerate(self.keys)]
        out = [f"out={job.runtime.output_dir}"] if self.numbered else []
        if subprocess.call([sys.executable, "-m", "seqenh", *self.command, *overrides, *out]):
            sys.exit(f"error: the job with {' '.join(overrides)} failed.")


def multirun(request: Request) -> None:
    if "overwrite" not in compose_config(Request(request.command)):
        raise InputError(
            f"--multirun is for commands that write a folder, and {request.command} writes a file."
        )
    command, out = [request.command], request.typed("out") or ""
    for flag, path in (("--config", request.saved), ("--config-dir", request.extra_conf)):
        command += [flag, str(path.absolute())] if path else []
    for_hydra = [
        override for override in request.overrides if override_key(override).startswith("hydra")
    ]
    numbered = "${" not in out  # or else out= names each job's folder itself
    ours = [
        o
        for o in request.overrides
        if o not in for_hydra and not (numbered and o.startswith("out="))
    ]
    command += [override for override in ours if "=" not in override]
    pairs = [parseable(override, sweeps=True).split("=", 1) for override in ours if "=" in override]
    folder = (numbered and out) or time.strftime("checkpoints/%Y%m%d-%H%M%S-multirun")
    # Hydra sweeps over plain values, so that it need not know how the settings combine.
    arguments = [f"+value{number}={value}" for number, (_, value) in enumerate(pairs)]
    arguments += [
        f"hydra.sweep.dir={quoted(folder)}",
        "hydra.output_subdir=null",
        "hydra/job_logging=none",
    ]
    job = _Job(command, [key for key, _ in pairs], numbered)

    def task(_: Any) -> None:
        job.run()

    with patch.object(sys, "argv", ["seqenh", "--multirun", *arguments, *for_hydra]):
        hydra.main(config_path=None, version_base="1.3")(task)()
