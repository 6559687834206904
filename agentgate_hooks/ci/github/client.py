"""GitHub's API: whole lists or none, bounded waits, and the token sent to GITHUB_API_URL alone."""

from __future__ import annotations

import json
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from agentgate_hooks import __version__
from agentgate_hooks.ci.github.event import MALFORMED, Run, read_pull
from agentgate_hooks.ci.targets import PullRequest
from agentgate_hooks.messages import FAIL, Problem

if TYPE_CHECKING:
    import urllib3

MAX_PAGES = 100
_NEXT = re.compile(r'<([^>]+)>\s*;\s*rel="?next\b')


class RetryLimit(NamedTuple):
    tries: int
    seconds: float
    """The total time to wait between the tries of one request."""


READING, WRITING, ANONYMOUS = RetryLimit(4, 90), RetryLimit(3, 15), RetryLimit(1, 0)


class RequestFailed(Problem):
    """GitHub gave no usable answer."""

    def __init__(self, what: str, why: str, status: int = 0, *, refused: bool = False) -> None:
        step = "Re-run this job."
        if refused:
            step = "Give the job the permissions `contents: read` and `pull-requests: read`, then re-run it."
        super().__init__(f"{what} failed: {why}", (), step, FAIL)
        self.status, self.refused = status, refused


class _Reply(NamedTuple):
    status: int
    """0 if the server did not answer."""
    headers: Mapping[str, str]
    body: bytes


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Turn the errors that a reply of the wrong shape causes into RequestFailed."""
    try:
        yield
    except MALFORMED as error:
        raise RequestFailed(f"Reading {what}", f"the reply makes no sense ({type(error).__name__}: {error})") from None


class Client:
    """A path is given from /repos/OWNER/REPO/, unless it starts with a slash."""

    def __init__(self, run: Run, sleep: Callable[[float], object] = time.sleep) -> None:
        self.run, self.sleep = run, sleep
        self._writers = {run.repository.partition("/")[0].lower(): True}

    def get(self, path: str) -> Any:
        return self._request("GET", self._address(path))[0]

    def get_all(self, path: str, key: str | None = None) -> list[Any]:
        """Return the rows of every page of a list, which may be under `key`."""
        address, rows = self._address(f"{path}{'&' if '?' in path else '?'}per_page=100"), []
        for _ in range(MAX_PAGES):
            page, reply = self._request("GET", address)
            listed = page.get(key) if key and isinstance(page, dict) else page
            if not isinstance(listed, list):
                raise RequestFailed(f"GET {path}", "the reply is not a list")
            rows += listed
            if not (more := _NEXT.search(reply.headers.get("link", ""))):
                return rows
            address = urljoin(address, more[1])
        raise RequestFailed(f"GET {path}", f"it has more than {MAX_PAGES} pages")

    def pull_request(self, number: int) -> tuple[PullRequest, str]:
        """Return a pull request and its status: `open`, `merged` or `closed`."""
        with expecting(f"pull request #{number}"):
            return _with_status(self.get(f"pulls/{number}"))

    def pull_requests_of(self, commit: str) -> list[tuple[PullRequest, str]]:
        """Return the pull requests that GitHub associates with a commit, each with its status."""
        with expecting("the commit's pull requests"):
            return [_with_status(row) for row in self.get_all(f"commits/{commit}/pulls")]

    def can_write(self, login: str) -> bool:
        """Whether someone has write access to the repository. GitHub is asked once for each login but the owner's."""
        if login.lower() not in self._writers:
            try:
                with expecting(f"the access of {login}"):
                    access = self.get(f"collaborators/{quote(login, safe='')}/permission")["permission"]
            except RequestFailed as failure:
                if failure.status != 404:
                    raise
                access = "none"
            self._writers[login.lower()] = access in ("admin", "write")
        return self._writers[login.lower()]

    def can_do_without(self, failure: RequestFailed) -> bool:
        """Whether GitHub has no answer for this job at all, so that a re-run would not get one either."""
        return failure.status == 404 or not self.run.token

    def send(self, method: str, path: str, body: object = None) -> Any:
        return self._request(method, self._address(path), body, WRITING)[0]

    def query(self, text: str, **variables: str) -> Any:
        return self._request("POST", self.run.graphql, {"query": text, "variables": variables})[0]

    def _address(self, path: str) -> str:
        return self.run.api + (path if path.startswith("/") else f"/repos/{self.run.repository}/{path}")

    def _request(
        self, method: str, address: str, body: object = None, limit: RetryLimit = READING
    ) -> tuple[Any, _Reply]:
        what = f"{method} {urlsplit(address).path}"
        tries, left = limit if self.run.token else ANONYMOUS
        for attempt in range(tries):
            reply = self._follow(what, method, address, body)
            if 200 <= reply.status < 300:
                try:
                    return json.loads(reply.body or b"null"), reply
                except ValueError:
                    raise RequestFailed(what, "the reply is not JSON") from None
            wait = _wait(reply, attempt)
            if wait is None or wait > left or attempt + 1 == tries:
                break
            left -= wait
            self.sleep(wait)
        later = f"; try again in {wait:,.0f} s" if wait and _is_limited(reply) else ""
        raise RequestFailed(
            what, _error_text(reply) + later, reply.status, refused=wait is None and reply.status in (401, 403, 404)
        )

    def _follow(self, what: str, method: str, address: str, body: object) -> _Reply:
        """Make a request and follow its redirects, which a renamed repository gives."""
        if not self.run.api:
            raise RequestFailed(what, "GITHUB_API_URL is not set")
        for _ in range(4):
            if urlsplit(address)[:2] != urlsplit(self.run.api)[:2]:
                raise RequestFailed(what, "the reply points away from GITHUB_API_URL")
            reply = self._once(method, address, body)
            if reply.status not in (301, 302, 307, 308):
                break
            address = urljoin(address, reply.headers.get("location", ""))
        return reply

    def _once(self, method: str, address: str, body: object) -> _Reply:
        from urllib3.exceptions import HTTPError

        headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": f"agentgate/{__version__}",
            **({"Authorization": f"Bearer {self.run.token}"} if self.run.token else {}),
        }
        try:
            reply = self.pool.request(method, address, json=body, headers=headers, redirect=False)
        except HTTPError as error:
            return _Reply(0, {}, str(error).encode(errors="replace"))
        except ValueError:  # its text would quote the header
            return _Reply(401, {}, b"the token holds characters that no token has")
        return _Reply(reply.status, reply.headers, reply.data)

    @cached_property
    def pool(self) -> urllib3.PoolManager:
        import urllib3

        options: dict[str, Any] = {"retries": False, "timeout": urllib3.Timeout(connect=10, read=30)}
        if not (proxy := _proxy(self.run.api)):
            return urllib3.PoolManager(**options)
        login = urllib3.util.parse_url(proxy).auth
        headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
        return urllib3.ProxyManager(proxy, proxy_headers=headers, **options)


def _with_status(row: Mapping[str, Any]) -> tuple[PullRequest, str]:
    return read_pull(row), "merged" if row.get("merged_at") else str(row.get("state", "open"))


def _proxy(address: str) -> str | None:
    place = urlsplit(address)
    is_local = place.hostname in ("localhost", "127.0.0.1", "::1")
    if is_local or not any(name.lower() == f"{place.scheme}_proxy" for name in os.environ):
        return None
    from urllib import request

    proxy = None if request.proxy_bypass(place.netloc) else request.getproxies().get(place.scheme)
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def _is_limited(reply: _Reply) -> bool:
    has_headers = "retry-after" in reply.headers or reply.headers.get("x-ratelimit-remaining") == "0"
    return reply.status == 429 or (reply.status == 403 and (has_headers or b"rate limit" in reply.body.lower()))


def _wait(reply: _Reply, attempt: int) -> float | None:
    """Return the seconds until another try could succeed, or None if none could."""
    if not (_is_limited(reply) or reply.status == 0 or reply.status >= 500):
        return None
    after, reset = reply.headers.get("retry-after", ""), reply.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return int(after)
    if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(0, int(reset) - time.time()) + 1
    return (60 if _is_limited(reply) else 0.5) * 2.0**attempt


def _error_text(reply: _Reply) -> str:
    try:
        text = str(json.loads(reply.body)["message"])
    except MALFORMED:
        text = reply.body.decode(errors="replace")
    return f"{reply.status or 'no answer:'} {text[:200]}".strip()
