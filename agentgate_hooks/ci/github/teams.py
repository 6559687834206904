"""Which GitHub teams a login is in. A membership that cannot be read counts for nothing."""

from __future__ import annotations

from collections.abc import Iterable
from urllib.parse import quote

from agentgate_hooks.ci.github.client import Client, RequestFailed, expecting

_PERMISSION = (
    "The token needs the organization permission `Members: read` (for a classic token, `read:org`), which the job's "
    "own token never has. Pass a GitHub App's token as the action's `token`, and check the team's name."
)


def memberships(client: Client, teams: Iterable[str], logins: Iterable[str]) -> tuple[dict[str, set[str]], list[str]]:
    """Return the teams of each login, and a line on each team that this token cannot read.

    Raises RequestFailed where asking again could help: a member's review may be a no.
    """
    found: dict[str, set[str]] = {login.lower(): set() for login in logins}
    advice = []
    for team in teams:
        organization, slug = team.removeprefix("@").split("/")
        path = f"/orgs/{organization}/teams/{slug}"
        try:
            members = [login for login in found if _is_member(client, path, login)]
            if not members:  # GitHub answers 404 both for an outsider and for a team that the token cannot see
                client.get(path)
        except RequestFailed as failure:
            if client.run.token and not failure.refused:
                raise
            advice.append(f"The members of {team} could not be read, so none counts. {_PERMISSION} {failure.headline}")
            continue
        for login in members:
            found[login].add(team)
    return found, advice


def _is_member(client: Client, team_path: str, login: str) -> bool:
    """Members of child teams count. Someone who has only been invited does not."""
    try:
        with expecting("a team membership"):
            return bool(client.get(f"{team_path}/memberships/{quote(login, safe='')}")["state"] == "active")
    except RequestFailed as failure:
        if failure.status == 404:
            return False
        raise
