"""What the guard knows about git's command line: one row for each subcommand, and git's global options.

The prefilter, the shield's list, the option parser, the rules and the simulator's dispatch all follow from this table.
Every hook call loads it, so it imports nothing.
"""

from __future__ import annotations

ANY = "*"
"""The condition that every use of a subcommand meets."""


class Subcommand:
    """One row. A subcommand that has none may be an alias; otherwise it changes nothing that the guard follows.

    A *condition* is a list of alternatives, each an option (`--force`, `-D`), a first operand (`drop`), several of
    those joined by `+`, or ANY.
    """

    def __init__(
        self,
        options: str = "",
        *,
        step: str = "",
        loses: str = "",
        loses_only_with: str = "",
        always_refused: str = "",
        takes_all_files: str = "",
        commits: str = "",
        listing: str = "",
        harmless: bool = False,
        keeps_files: bool = False,
        distinctive: bool = False,
        built_in: bool = True,
    ) -> None:
        self.options = options
        """Each as `f|force`, with its name last. `=` marks one that takes a value, and `?` one that may."""
        self.step = step
        """The function that simulates it, as `module.function` under guard/loss/steps."""
        self.loses = loses
        """Condition: it could lose work, so the line is simulated."""
        self.loses_only_with = tuple(loses_only_with.split())
        """For text that could not be parsed: it is refused only if a word starts with one of these."""
        self.always_refused = always_refused
        """Condition: `guard: {refuse: always}` refuses it."""
        self.takes_all_files = takes_all_files
        """Condition: it discards every edit in the worktree, so `guard: {shared_tree: true}` refuses it."""
        self.commits = commits
        """Condition: it commits what is staged, so the commit gate applies."""
        self.listing = frozenset(listing.split())
        """Arguments with which it only prints."""
        self.harmless = harmless
        """No rule objects to it, whatever its arguments. The prefilter and the shield let it through unread."""
        self.keeps_files = keeps_files
        """It changes no file, no index and not HEAD."""
        self.distinctive = distinctive
        """Its name suggests git even after a program that is not known, as in `$GIT reset`."""
        self.built_in = built_in
        """Every supported git has it, so no alias can take its name."""


_READ_ONLY = """--help --version annotate archive blame bundle cat-file check-attr check-ignore check-ref-format cherry
    count-objects describe diff-files diff-index diff-tree for-each-ref format-patch fsck grep hash-object help log
    ls-files ls-remote ls-tree merge-base merge-tree mktree name-rev pack-objects range-diff rev-list rev-parse shortlog
    show show-branch show-ref status var verify-commit verify-tag version write-tree"""

_PATHS = "pathspec-from-file= pathspec-file-nul"
_PATCH = "p|patch U|unified= inter-hunk-context="
_CHECKOUT = "q|quiet progress m|merge conflict= recurse-submodules?"
_SWITCH = f"{_CHECKOUT} d|detach t|track? f|force orphan= guess overwrite-ignore ignore-other-worktrees l"
_SEQUENCE = "abort continue skip quit"
_MERGING = "s|strategy= X|strategy-option= S|gpg-sign? q|quiet v|verbose e|edit ff signoff verify autostash"
_PICK = f"{_SEQUENCE} n|no-commit m|mainline= X|strategy-option= strategy= S|gpg-sign? e|edit x s|signoff ff"
_FETCH = "f|force q|quiet all p|prune t|tags depth= j|jobs= o|server-option= refmap= dry-run"

SUBCOMMANDS = {
    **dict.fromkeys(_READ_ONLY.split(), Subcommand(harmless=True, keeps_files=True)),
    "add": Subcommand(
        "sparse ignore-errors A|all u|update f|force n|dry-run v|verbose N|intent-to-add i|interactive e|edit chmod= "
        f"{_PATCH} {_PATHS}",
        step="saving.add",
        harmless=True,
    ),
    "am": Subcommand(
        f"{_SEQUENCE} r|resolved 3|3way",
        step="merges.am",
        loses=ANY,
        commits="--continue --resolved",
    ),
    "apply": Subcommand(
        "R|reverse cached index check stat 3|3way p= C= directory= include= exclude=",
        step="files.apply",
        loses="--reverse",
    ),
    "bisect": Subcommand(step="merges.bisect", loses=ANY, listing="log terms view visualize"),
    "branch": Subcommand(
        "d|delete D m|move M c|copy C f|force r|remotes a|all l|list q|quiet v|verbose t|track? u|set-upstream-to= "
        "unset-upstream show-current edit-description contains merged points-at= sort= format=",
        step="branches.branch",
        loses="--force -D -M -C",
        listing="-a -r -v -vv -av -avv --all --list --show-current",
        keeps_files=True,
        distinctive=True,
    ),
    "checkout": Subcommand(
        f"{_SWITCH} b= B= 2|ours 3|theirs overlay ignore-skip-worktree-bits {_PATCH} {_PATHS}",
        step="checkouts.checkout",
        loses=ANY,
        always_refused="--force",
        takes_all_files="--force",
        distinctive=True,
    ),
    "checkout-index": Subcommand(
        "a|all f|force u|index q|quiet n|no-create z stdin temp prefix= stage=",
        step="checkouts.checkout_index",
        loses="--force",
        always_refused="--force",
        takes_all_files="--force+--all",
    ),
    "cherry-pick": Subcommand(_PICK, step="merges.pick", loses=ANY),
    "clean": Subcommand(
        "f|force d x X n|dry-run q|quiet i|interactive e|exclude=",
        step="cleaning.clean",
        loses=ANY,
        always_refused="--force --interactive",
        distinctive=True,
    ),
    "clone": Subcommand("b|branch= o|origin= c|config= depth= j|jobs= reference= template= filter= u|upload-pack="),
    "commit": Subcommand(
        "a|all m|message= F|file= C|reuse-message= c|reedit-message= t|template= fixup= squash= author= date= "
        "cleanup= trailer= amend n|no-verify verify i|include o|only q|quiet v|verbose s|signoff S|gpg-sign? e|edit "
        "u|untracked-files? allow-empty allow-empty-message reset-author dry-run short porcelain long z|null "
        f"{_PATCH} {_PATHS}",
        step="saving.commit",
        commits=ANY,
    ),
    "commit-tree": Subcommand("p= m|message= F|file= S|gpg-sign?", commits=ANY, harmless=True, keeps_files=True),
    "config": Subcommand(
        "global system local worktree f|file= unset unset-all add replace-all remove-section rename-section get "
        "get-all get-regexp l|list e|edit t|type= bool default=",
        keeps_files=True,
    ),
    "diff": Subcommand(step="files.diff", harmless=True, keeps_files=True),
    "fetch": Subcommand(
        f"{_FETCH} P|prune-tags u|update-head-ok multiple",
        step="remotes.fetch",
        loses=ANY,
        loses_only_with="+ -f --force refs/",
        keeps_files=True,
    ),
    "filter-repo": Subcommand(
        "f|force analyze dry-run refs= target= path= path-match= path-glob= path-regex= paths-from-file= "
        "subdirectory-filter= strip-blobs-bigger-than= strip-blobs-with-ids= replace-text= filename-callback= "
        "file-info-callback= blob-callback= commit-callback=",
        step="rewrites.filter_repo",
        loses="--force",
        takes_all_files="--force",
        built_in=False,
    ),
    "gc": Subcommand(),
    "history": Subcommand(
        "n|dry-run update-refs= empty= reedit-message",
        step="rewrites.history",
        loses="drop",
        loses_only_with="drop",
        commits="fixup",
        built_in=False,
    ),
    "init": Subcommand("b|initial-branch= template= separate-git-dir= object-format= ref-format= shared? bare q|quiet"),
    "lfs": Subcommand(built_in=False),
    "merge": Subcommand(
        f"{_SEQUENCE} {_MERGING} m|message= F|file= squash commit ff-only n stat log? allow-unrelated-histories",
        step="merges.merge",
        loses=ANY,
    ),
    "mv": Subcommand("f|force k n|dry-run v|verbose sparse", step="files.move", loses="--force"),
    "pull": Subcommand(f"{_MERGING} {_FETCH} r|rebase? ff-only", step="merges.pull", loses=ANY),
    "push": Subcommand(
        "f|force force-with-lease? force-if-includes d|delete mirror all branches tags follow-tags prune n|dry-run "
        "u|set-upstream q|quiet v|verbose verify o|push-option= repo= receive-pack= exec= recurse-submodules= atomic",
        step="remotes.push",
        loses=".",  # into this repository; guard/push.py judges what a remote could lose
        loses_only_with="+ : -f -uf --for -d --de --m --pr",
        keeps_files=True,
        distinctive=True,
    ),
    "read-tree": Subcommand(
        "m reset u i n|dry-run v q|quiet empty prefix= index-output= recurse-submodules?",
        step="resets.read_tree",
        loses=ANY,
        always_refused="-u+--reset",
        takes_all_files="-u+--reset",
    ),
    "rebase": Subcommand(
        f"{_SEQUENCE} {_MERGING} onto= x|exec= i|interactive root f|force-rebase autosquash keep-base edit-todo "
        "show-current-patch",
        step="rewrites.rebase",
        loses=ANY,
        commits="--continue",
    ),
    "reflog": Subcommand(
        "all expire= expire-unreachable= n|dry-run rewrite updateref verbose stale-fix single-worktree",
        step="stashes.reflog",
        loses="expire delete drop",
    ),
    "refs": Subcommand(
        "message= deref create-reflog ref-format= reflog dry-run",
        step="branches.refs",
        loses="update delete migrate",
        listing="list verify",
        built_in=False,
    ),
    "remote": Subcommand(
        "v|verbose p|prune n|dry-run",
        step="remotes.remote",
        loses="update prune",
        loses_only_with="prune --prune -p",
        listing="-v",
        keeps_files=True,
    ),
    "reset": Subcommand(
        f"hard soft mixed merge keep q|quiet refresh N|intent-to-add recurse-submodules? {_PATCH} {_PATHS}",
        step="resets.reset",
        loses=ANY,
        always_refused="--hard --merge",
        takes_all_files="--hard",
        distinctive=True,
    ),
    "restore": Subcommand(
        f"{_CHECKOUT} s|source= S|staged W|worktree 2|ours 3|theirs overlay ignore-unmerged "
        f"ignore-skip-worktree-bits {_PATCH} {_PATHS}",
        step="checkouts.restore",
        loses=ANY,
        distinctive=True,
    ),
    "revert": Subcommand(_PICK, step="merges.pick", loses=ANY),
    "rm": Subcommand(
        f"f|force r cached n|dry-run q|quiet ignore-unmatch sparse {_PATHS}", step="files.remove", loses=ANY
    ),
    "sparse-checkout": Subcommand(
        "cone sparse-index stdin skip-checks f|force n|dry-run v|verbose",
        step="sparse.sparse_checkout",
        loses="init set add reapply clean",
        listing="list",
    ),
    "stash": Subcommand(
        f"u|include-untracked a|all k|keep-index S|staged m|message= q|quiet index {_PATCH} {_PATHS}",
        step="stashes.stash",
        loses=ANY,
        always_refused="drop clear",
        listing="list show",
        distinctive=True,
    ),
    "submodule": Subcommand(
        "f|force all init recursive remote checkout merge rebase q|quiet N|no-fetch depth= j|jobs= reference=",
        step="worktrees.submodule",
        loses="update deinit",
    ),
    "switch": Subcommand(
        f"{_SWITCH} c|create= C|force-create= discard-changes",
        step="checkouts.switch",
        loses=ANY,
        always_refused="--force --discard-changes",
        takes_all_files="--force --discard-changes",
        distinctive=True,
    ),
    "symbolic-ref": Subcommand("d|delete q|quiet short m=", step="branches.symbolic_ref", loses=ANY),
    "tag": Subcommand(
        "d|delete f|force a|annotate s|sign m|message= F|file= u|local-user= l|list n? v|verify contains merged "
        "points-at= sort= format=",
        step="branches.tag",
        loses="--force --delete",
        keeps_files=True,
    ),
    "update-index": Subcommand(
        "force-remove remove add cacheinfo= index-info stdin z",
        step="files.update_index",
        loses="--force-remove --cacheinfo --index-info",
    ),
    "update-ref": Subcommand("d m= deref stdin z create-reflog", step="branches.update_ref", loses=ANY),
    "worktree": Subcommand(
        "f|force b= B= d|detach q|quiet checkout lock reason= track orphan expire=",
        step="worktrees.worktree",
        loses="remove -B",
        listing="list",
        distinctive=True,
    ),
}
UNLISTED = Subcommand(built_in=False)
"""The row of a subcommand that is not in the table."""
NOT_KNOWN = Subcommand(step="cleaning.discard_everything", loses=ANY, always_refused=ANY)
"""The row of a subcommand whose name cannot be known beforehand, as in `git $VERB`."""

HARMLESS = frozenset(name for name, row in SUBCOMMANDS.items() if row.harmless)
DISTINCTIVE = frozenset(name for name, row in SUBCOMMANDS.items() if row.distinctive)

GLOBAL_OPTIONS_WITH_VALUE = (
    "-C",
    "-c",
    "--git-dir",
    "--work-tree",
    "--namespace",
    "--config-env",
    "--attr-source",
    "--super-prefix",
    "--shallow-file",
)


def split_global_options(words: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """Split the words after `git` into its own options, each with its value, and the subcommand with its arguments."""
    options, at = [], 0
    while at < len(words) and words[at].startswith("-") and words[at] not in ("--help", "-h", "--version"):
        name, equals, value = words[at].partition("=")
        if name in GLOBAL_OPTIONS_WITH_VALUE and not equals:
            at += 1
            value = words[at] if at < len(words) else ""
        options.append((name, value))
        at += 1
    return options, words[at:]
