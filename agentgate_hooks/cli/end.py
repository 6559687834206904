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
    sign = checking.signer(project, key, [session.resume(project, token.strip(), once=False).check_spec.name])
    check_session = session.resume(project, token.strip(), once=True)
    try:
        criteria = check_session.check_spec.criteria
        given = _read(path, check_session.check_spec) if exit_code is None else verdict.from_status(exit_code, criteria)
        result = session.end(check_session, given)
    finally:
        check_session.close()
    if not as_json:
        checking.show(result)
    sign(result)
    if as_json:
        output.document(result.to_json())
    return result.exit_code


def _read(path: str | None, check_spec: session.CheckSpec) -> verdict.Verdict:
    if path is None:
        return verdict.unchecked("no verdict was given with --verdict or --exit-code")
    try:
        with click.open_file(path, "rb") as file:
            return verdict_parser.parse(file.read(verdict.MAX_BYTES + 1), check_spec.criteria)
    except OSError as error:
        return verdict.unchecked(f"the verdict in {path} cannot be read: {error.strerror}")
