from dataclasses import asdict

from hwnet.cli import options
from hwnet.cli.display import print_json


def doctor(as_json: options.Json = False) -> None:
    """List the outside tools that were found, and how to get the missing ones.

    \b
    Example:
      hwnet doctor
    """
    from hwnet.toolchain.survey import survey

    findings = survey()
    if as_json:
        print_json({"tools": [asdict(finding) for finding in findings]})
        return
    for tool in findings:
        state = (tool.version or "found") if tool.found else "missing"
        print(f"{tool.name:15}{state:9}for hwnet {tool.needed_for}")
        print(" " * 24 + (tool.path or f"install it with {tool.install}"))
    missing = sum(not tool.found for tool in findings)
    print(
        f"{len(findings) - missing} of {len(findings)} tools found. Compiling needs none of them."
    )
