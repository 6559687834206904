"""One page that needs nothing else, and runs nothing."""

from __future__ import annotations

from collections.abc import Iterator

from jinja2 import Environment, PackageLoader, StrictUndefined

from agentgate_hooks.cli.report.overview import ROLES, Heading, Overview


def render(heading: Heading, overview: Overview) -> Iterator[str]:
    loader = PackageLoader("agentgate_hooks.cli.report", ".")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return jinja.get_template("page.html.j2").generate(heading=heading, overview=overview, roles=ROLES)
