"""A command's --help: an example, the choices in each group, and every setting."""

import textwrap

import yaml

from seqenh.cli.commands import COMMANDS
from seqenh.cli.compose import Request, compose_config, groups, options
from seqenh.cli.validate import settings_class


def command_help(request: Request) -> str:
    name, command = request.command, COMMANDS[request.command]
    config = compose_config(request)
    unused = set(config) - set(settings_class(name).model_fields) - {command.listing}
    config = {key: value for key, value in config.items() if key not in unused}
    parts = [
        f"usage: seqenh {name} [KEY=VALUE ...]",
        f"{command.summary[0].upper()}{command.summary[1:]}.",
        f"example:\n  seqenh {name} {command.example}",
    ]
    choices = [
        textwrap.fill(
            f"{group}: {', '.join(options(group))}",
            100,
            initial_indent="  ",
            subsequent_indent="    ",
        )
        for group in groups()
        if group in config or (group == "experiment" and "data" in config)
    ]
    if command.listing:
        parts.append(
            "The settings of `seqenh train` also work here, for each run that they apply to."
        )
    if choices:
        parts.append("\n".join(["groups (choose with GROUP=NAME):", *choices]))
    settings = yaml.safe_dump(config, sort_keys=False, allow_unicode=True).replace("'???'", "???")
    parts.append("settings (change with SECTION.KEY=VALUE; ??? must be given):")
    return "\n\n".join(parts) + "\n" + textwrap.indent(settings, "  ").rstrip()
