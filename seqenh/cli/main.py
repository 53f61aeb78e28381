"""The `seqenh` program."""

import argparse
import logging
import os
import signal
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from seqenh import __version__
from seqenh.cli.commands import COMMANDS
from seqenh.errors import InputError


def _parser() -> argparse.ArgumentParser:
    width = max(map(len, COMMANDS))
    listing = "\n".join(
        f"  {name:{width}}  {command.summary}" for name, command in COMMANDS.items()
    )
    parser = argparse.ArgumentParser(
        prog="seqenh",
        usage="seqenh COMMAND [KEY=VALUE ...]",
        description=f"Learn enhancers from DNA sequence.\n\ncommands:\n{listing}",
        epilog="`seqenh train` alone runs a simulated demo. Each command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )
    parser.add_argument("command", nargs="?", help=argparse.SUPPRESS)
    parser.add_argument("overrides", nargs="*", help=argparse.SUPPRESS)
    parser.add_argument(
        "-h", "--help", action="store_true", help="show help, or a command's settings"
    )
    parser.add_argument("--version", action="version", version=f"seqenh {__version__}")
    parser.add_argument(
        "--config", "--config-name", "-cn", metavar="FILE", help="start from a saved config.yaml"
    )
    parser.add_argument("--config-path", "-cp", metavar="DIR", help="the folder that holds FILE")
    parser.add_argument(
        "--config-dir", "-cd", metavar="DIR", type=Path, help="a folder laid out like conf/ to add"
    )
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="run every combination of KEY=A,B,..."
    )
    return parser


def _saved_config(arguments: argparse.Namespace) -> Path | None:
    if not arguments.config and not arguments.config_path:
        return None
    path = Path(arguments.config_path or "", arguments.config or "config")
    return path if path.suffix in (".yaml", ".yml") else path.with_name(f"{path.name}.yaml")


def execute(argv: list[str]) -> Any:
    """Run a command line and return the command's result. Faults are raised as InputError."""
    # OpenMP's idle threads spin for milliseconds, which on a shared machine slows training tenfold.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    parser = _parser()
    arguments = parser.parse_intermixed_args(argv)
    name = arguments.command and arguments.command.replace("-", "_")
    if name is None:
        return parser.print_help()
    if name not in COMMANDS:
        raise InputError(f"there is no command {name!r}. There are: {', '.join(COMMANDS)}.")

    # Imported only now, so that the list of commands does not wait for Hydra.
    from seqenh.cli.compose import Request

    request = Request(name, arguments.overrides, _saved_config(arguments), arguments.config_dir)
    if arguments.help:
        from seqenh.cli.help import command_help

        return print(command_help(request))
    if arguments.multirun:
        from seqenh.cli.sweep import multirun

        return multirun(request)
    from seqenh.cli.validate import settings_for, trial_settings

    settings = settings_for(request)
    workflow = getattr(import_module(f"seqenh.workflows.{name}"), name)
    return (
        workflow(settings, partial(trial_settings, request))
        if name == "tune"
        else workflow(settings)
    )


def main(argv: list[str] | None = None) -> int:
    logger, handler = logging.getLogger("seqenh"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    # A scheduler's SIGTERM unwinds as Ctrl-C does, which leaves no half-written file.
    on_terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        execute(sys.argv[1:] if argv is None else argv)
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        logger.error("error: %s", error)
        return 1
    except KeyboardInterrupt:
        logger.error("Interrupted.")
        return 130
    finally:
        logger.removeHandler(handler)
        signal.signal(signal.SIGTERM, on_terminate)
    return 0
