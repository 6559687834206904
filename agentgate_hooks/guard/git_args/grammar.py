"""The options of the subcommands that the guard reads. `=` marks one that takes a value, `?` one that may."""

_PATHS = "pathspec-from-file= pathspec-file-nul"
_PATCH = "p|patch U|unified= inter-hunk-context="
_CHECKOUT = "q|quiet progress m|merge conflict= recurse-submodules?"
_SWITCH = f"{_CHECKOUT} d|detach t|track? f|force orphan= guess overwrite-ignore ignore-other-worktrees l"
_SEQUENCE = "abort continue skip quit"
_MERGING = "s|strategy= X|strategy-option= S|gpg-sign? q|quiet v|verbose e|edit ff signoff verify autostash"
_PICK = f"{_SEQUENCE} n|no-commit m|mainline= X|strategy-option= strategy= S|gpg-sign? e|edit x s|signoff ff"
_FETCH = "f|force q|quiet all p|prune t|tags depth= j|jobs= o|server-option= refmap= dry-run u|update-head-ok"

GRAMMAR = {
    "add": "sparse ignore-errors "
    f"A|all u|update f|force n|dry-run v|verbose N|intent-to-add i|interactive e|edit chmod= {_PATCH} {_PATHS}",
    "am": _SEQUENCE,
    "apply": "R|reverse cached index check stat 3|3way p= C= directory= include= exclude=",
    "branch": "d|delete D m|move M c|copy C f|force r|remotes a|all l|list q|quiet v|verbose t|track? "
    "u|set-upstream-to= unset-upstream show-current edit-description contains merged points-at= sort= format=",
    "checkout": f"{_SWITCH} b= B= 2|ours 3|theirs overlay ignore-skip-worktree-bits {_PATCH} {_PATHS}",
    "checkout-index": "a|all f|force u|index q|quiet n|no-create z stdin temp prefix= stage=",
    "cherry-pick": _PICK,
    "clean": "f|force d x X n|dry-run q|quiet i|interactive e|exclude=",
    "clone": "b|branch= o|origin= c|config= depth= j|jobs= reference= template= filter= u|upload-pack=",
    "commit": "a|all m|message= F|file= C|reuse-message= c|reedit-message= t|template= fixup= squash= author= date= "
    "cleanup= trailer= amend n|no-verify verify i|include o|only q|quiet v|verbose s|signoff S|gpg-sign? e|edit "
    f"u|untracked-files? allow-empty allow-empty-message reset-author dry-run short porcelain long z|null "
    f"{_PATCH} {_PATHS}",
    "config": "global system local worktree f|file= unset unset-all add replace-all remove-section rename-section "
    "get get-all get-regexp l|list e|edit t|type= bool default=",
    "fetch": _FETCH,
    "init": "b|initial-branch= template= separate-git-dir= object-format= ref-format= shared? bare q|quiet",
    "merge": f"{_SEQUENCE} {_MERGING} m|message= F|file= squash commit ff-only n stat log? allow-unrelated-histories",
    "mv": "f|force k n|dry-run v|verbose sparse",
    "pull": f"{_MERGING} {_FETCH} r|rebase? ff-only",
    "push": "f|force force-with-lease? force-if-includes d|delete mirror all branches tags follow-tags prune n|dry-run "
    "u|set-upstream q|quiet v|verbose verify o|push-option= repo= receive-pack= exec= recurse-submodules= atomic",
    "read-tree": "m reset u i n|dry-run v q|quiet empty prefix= index-output= recurse-submodules?",
    "rebase": f"{_SEQUENCE} {_MERGING} onto= x|exec= i|interactive root",
    "reflog": "all expire= expire-unreachable= n|dry-run rewrite updateref verbose stale-fix single-worktree",
    "remote": "",
    "reset": f"hard soft mixed merge keep q|quiet refresh N|intent-to-add recurse-submodules? {_PATCH} {_PATHS}",
    "restore": f"{_CHECKOUT} s|source= S|staged W|worktree 2|ours 3|theirs overlay ignore-unmerged "
    f"ignore-skip-worktree-bits {_PATCH} {_PATHS}",
    "revert": _PICK,
    "rm": f"f|force r cached n|dry-run q|quiet ignore-unmatch sparse {_PATHS}",
    "stash": f"u|include-untracked a|all k|keep-index S|staged m|message= q|quiet index {_PATCH} {_PATHS}",
    "submodule": "f|force all init recursive remote checkout merge rebase q|quiet N|no-fetch depth= j|jobs= reference=",
    "switch": f"{_SWITCH} c|create= C|force-create= discard-changes",
    "symbolic-ref": "d|delete q|quiet short m=",
    "tag": "d|delete f|force a|annotate s|sign m|message= F|file= u|local-user= l|list n? v|verify contains merged "
    "points-at= sort= format=",
    "update-index": "force-remove remove add cacheinfo= index-info stdin z",
    "update-ref": "d m= deref stdin z create-reflog",
    "worktree": "f|force b= B= d|detach q|quiet checkout lock reason= track orphan expire=",
}
