from __future__ import annotations

import click

from agentgate_hooks.checks import session, verdict, verdict_parser
from agentgate_hooks.cli import checking, output
from agentgate_hooks.git.repo import find
from agentgate_hooks.state import State


@click.command("end")
@click.argument("token")
@click.option(
    "--verdict",
    "path",
    type=click.Path(allow_dash=True),
    metavar="FILE",
    help="The checker's answer; - is standard input.",
)
@click.option("--exit-code", type=int, metavar="N", help="The checker's exit status, as its verdict.")
@checking.sign_option
@output.json_option
def command(token: str, path: str | None, exit_code: int | None, key: str | None, as_json: bool) -> int:
    """End the check that `begin` started."""
    if path is not None and exit_code is not None:
        raise click.UsageError("Give --verdict or --exit-code, not both.")
    project = State(find())
    sign = checking.signer(project, key, [session.resume(project, token.strip(), once=False).terms.name])
    begun = session.resume(project, token.strip(), once=True)
    try:
        criteria = begun.terms.criteria
        said = _read(path, begun.terms) if exit_code is None else verdict.from_status(exit_code, criteria)
        result = session.end(begun, said)
    finally:
        begun.close()
    if not as_json:
        checking.show(result)
    sign(result)
    if as_json:
        output.document(result.to_json())
    return result.exit_code


def _read(path: str | None, terms: session.CheckSpec) -> verdict.Verdict:
    if path is None:
        return verdict.unchecked("no verdict was given with --verdict or --exit-code")
    try:
        with click.open_file(path, "rb") as file:
            return verdict_parser.parse(file.read(verdict.MAX_BYTES + 1), terms.criteria)
    except OSError as error:
        return verdict.unchecked(f"the verdict in {path} cannot be read: {error.strerror}")
