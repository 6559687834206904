shop/.git/hooks/agentgate/commit-msg:
  mode: '755'
  content: |
    #!/bin/sh
    # agentgate: judges a commit that only a waiver in its message could let through. Any other was judged already.
    [ ! -e "$(git rev-parse --git-dir)/AGENTGATE_WAIVER" ] || exec "${0%/*}/run" git-hook commit-msg "$1"
shop/.git/hooks/agentgate/pre-commit:
  mode: '755'
  content: |
    #!/bin/sh
    # agentgate: the gates, on what is being committed.
    exec "${0%/*}/run" git-hook pre-commit --commit-msg "${0%/*}/commit-msg"
shop/.git/hooks/agentgate/pre-merge-commit:
  mode: '755'
  content: |
    #!/bin/sh
    # agentgate: the gates, on what is being merged.
    exec "${0%/*}/run" git-hook pre-merge-commit --commit-msg "${0%/*}/commit-msg"
shop/.git/hooks/agentgate/pre-push:
  mode: '755'
  content: |
    #!/bin/sh
    # agentgate: the gates, on every ref being pushed. git lists them on standard input.
    exec "${0%/*}/run" git-hook pre-push -- "$@"
shop/.git/hooks/agentgate/run:
  mode: '755'
  content: |
    #!/bin/sh
    # A probe always fails, so setting its variable lets no commit through.
    [ -z "${AGENTGATE_PROBE-}" ] || { AGENTGATE_PROBE= "$0" --version; exit 1; }
    if [ -x /installed/python ] && [ -f /installed/package/agentgate_hooks/__init__.py ]; then
      exec /installed/python -I -S -c 'import sys; sys.path += ['"'"'/installed/package'"'"', '"'"'/installed/libraries'"'"']; from agentgate_hooks.cli import main; sys.exit(main())' "$@"
    fi
    command -v agentgate >/dev/null && exec agentgate "$@"
    echo "error: agentgate is no longer installed, so the gates cannot be judged." >&2
    echo "Install it and run \`agentgate init\`, or remove ${0%/*}" >&2
    exit 1
shop/.git/hooks/commit-msg:
  mode: '755'
  content: |
    #!/bin/sh
    # >>> agentgate
    agentgate_hooks="$(git rev-parse --git-common-dir)/hooks/agentgate"
    [ -z "${AGENTGATE_PROBE-}" ] || exec "$agentgate_hooks/run"
    [ ! -x "$agentgate_hooks/commit-msg" ] || "$agentgate_hooks/commit-msg" "$@" || exit
    # <<< agentgate
shop/.git/hooks/pre-commit:
  mode: '755'
  content: |
    #!/bin/sh
    # >>> agentgate: the lines up to the closing bracket run first
    agentgate_hooks="$(git rev-parse --git-common-dir)/hooks/agentgate"
    [ -z "${AGENTGATE_PROBE-}" ] || exec "$agentgate_hooks/run"
    ( :
    # <<< agentgate
    echo "my own hook"
    # >>> agentgate
    )
    agentgate_status=$?
    [ "$agentgate_status" = 0 ] || exit "$agentgate_status"
    [ ! -x "$agentgate_hooks/pre-commit" ] || "$agentgate_hooks/pre-commit" "$@" || exit
    # <<< agentgate
shop/.git/hooks/pre-merge-commit:
  mode: '755'
  content: |
    #!/bin/sh
    # >>> agentgate
    agentgate_hooks="$(git rev-parse --git-common-dir)/hooks/agentgate"
    [ -z "${AGENTGATE_PROBE-}" ] || exec "$agentgate_hooks/run"
    [ ! -x "$agentgate_hooks/pre-merge-commit" ] || "$agentgate_hooks/pre-merge-commit" "$@" || exit
    # <<< agentgate
shop/.git/hooks/pre-push:
  mode: '755'
  content: |
    #!/bin/sh
    # >>> agentgate
    agentgate_hooks="$(git rev-parse --git-common-dir)/hooks/agentgate"
    [ -z "${AGENTGATE_PROBE-}" ] || exec "$agentgate_hooks/run"
    [ ! -x "$agentgate_hooks/pre-push" ] || "$agentgate_hooks/pre-push" "$@" || exit
    # <<< agentgate
shop/.git/agentgate/always-1/43b9310b6e09:
  mode: '600'
  content: '{"id": "43b9310b6e09", "rule": "Bash(npm publish*)", "profile": "", "by": "dev", "time": "2025-01-02T14:58:54Z"}'
shop/.git/agentgate/base-policy.cache:
  mode: '600'
  content: !!binary |
    KAIAAAB1BQAAADAuMS4wc/gBAAAKdmVyc2lvbjogMQpjaGVja3M6CiAgdGVzdHM6IHtydW46IHNo
    IHRlc3Quc2gsIHZlcmRpY3Q6IGV4aXQtY29kZX0KICByZXZpZXc6IHtydW46IGVjaG8gcGFzc30K
    Z2F0ZXM6CiAgY29kZToge3BhdGhzOiBbc3JjL10sIGNoZWNrczogW3Rlc3RzLCByZXZpZXddLCBh
    dDogY29tbWl0fQogIHByaWNlczoge3BhdGhzOiBbcHJpY2VzLnR4dF0sIGFwcHJvdmFsczogMSwg
    ZXhwaXJlczogMzY1MGR9CiAgc2VjcmV0czoge3BhdGhzOiBbIioucGVtIl0sIGRlbnk6IHRydWV9
    CnBlcm1pc3Npb25zOgogIGFzazogWyJCYXNoKG5wbSBwdWJsaXNoKikiLCAiQmFzaCh0ZXJyYWZv
    cm0gYXBwbHkqKSJdCml0ZW1zOiB7YnVpbGQ6IHNoIGJ1aWxkLnNoLCBpbnRlZ3JhdGU6IHNoIHRl
    c3Quc2gsIHRyaWVzOiAxfQpwZW9wbGU6CiAgYW5hOiB7a2V5czogWyJzc2gtZWQyNTUxOSBBQUFB
    QzNOemFDMWxaREkxTlRFNUFBQUFJS0FDTmNONHp5Z1FIajB5TnRzK1RFb2tiZWhtQ05Id0VQb0l6
    WTc2MG5ZVyJdfQr7egd2ZXJzaW9u6QEAAAB6BmNoZWNrc3v6BXRlc3Rze3oDcnVuegpzaCB0ZXN0
    LnNoegd2ZXJkaWN0eglleGl0LWNvZGUw+gZyZXZpZXd7egNydW56CWVjaG8gcGFzczAwegVnYXRl
    c3t6BGNvZGV7egVwYXRoc1sBAAAA+gRzcmMvegZjaGVja3NbAgAAAHICAAAAcgMAAAB6AmF0egZj
    b21taXQwegZwcmljZXN7egVwYXRoc1sBAAAA+gpwcmljZXMudHh0eglhcHByb3ZhbHNyAQAAAHoH
    ZXhwaXJlc2cAAAAAA8yyQTB6B3NlY3JldHN7egVwYXRoc1sBAAAA+gUqLnBlbXoEZGVueVQwMHoL
    cGVybWlzc2lvbnN7egNhc2tbAgAAAHoSQmFzaChucG0gcHVibGlzaCopehZCYXNoKHRlcnJhZm9y
    bSBhcHBseSopMHoFaXRlbXN7egVidWlsZHoLc2ggYnVpbGQuc2h6CWludGVncmF0ZXoKc2ggdGVz
    dC5zaHoFdHJpZXNyAQAAADB6BnBlb3BsZXt6A2FuYXt6BGtleXNbAQAAAHpQc3NoLWVkMjU1MTkg
    QUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUtBQ05jTjR6eWdRSGoweU50cytURW9rYmVobUNOSHdF
    UG9Jelk3NjBuWVcwMNoMdHJhbnNsYXRpb25ze3IGAAAAKQL6Gl4oPzouKy8pP1teL10qXC5wZW0o
    PzovfCQpVHIFAAAAKQL6G14oPzouKy8pP3ByaWNlc1wudHh0KD86L3wkKVRyBAAAACkC+g1eKD86
    LisvKT9zcmMvVDAw
shop/.git/agentgate/inbox-1.sqlite:
  mode: '644'
  content: |
    BEGIN TRANSACTION;
    CREATE TABLE requests (
        id TEXT PRIMARY KEY, kind TEXT, root BLOB, subject TEXT, digest TEXT, details TEXT, asked REAL,
        deadline REAL, status TEXT, by TEXT DEFAULT '', note TEXT DEFAULT '""', answered REAL,
        late INTEGER DEFAULT 0, used INTEGER DEFAULT 0);
    INSERT INTO "requests" VALUES('r-ee917aae','permission',X'2F746D702F6167656E74676174652D73616D706C652F73686F70','Bash call 6146b64657bb9c2b','6146b64657bb9c2b34ec1a9dad3199474b6a965b301cb93c70d81df7a05d1791','{"tool": "Bash", "folder": "/tmp/agentgate-sample/shop", "profile": "", "arguments": {"command": "npm publish"}, "rule": "Bash(npm publish*)", "agent": "Claude Code", "summary": ""}',1.7358299342704069614e+09,1.73583083426978397375e+09,'always','dev','""',1.73582993436285781862e+09,0,0);
    INSERT INTO "requests" VALUES('r-816c9324','permission',X'2F746D702F6167656E74676174652D73616D706C652F73686F70','Bash call 207a197bb9de530f','207a197bb9de530fecdaf0ce3f191708521123cf5408782e4f7c7dba4bdc12af','{"tool": "Bash", "folder": "/tmp/agentgate-sample/shop", "profile": "", "arguments": {"command": "terraform apply"}, "rule": "Bash(terraform apply*)", "agent": "Claude Code", "summary": ""}',1.73582993439499187466e+09,1.73583083439427280419e+09,'waiting','','""',NULL,0,0);
    INSERT INTO "requests" VALUES('r-d54c2422','gate',X'2F746D702F6167656E74676174652D73616D706C652F73686F70','prices','c0891cf12c26164aae8812b08c7c6781754aa8c0b5b8633a7030fc6d6916e83e','{"head": null, "staged": false, "base": null, "kind": "change", "by": "dev", "summary": "Tea costs more"}',1.73582993447703075404e+09,NULL,'waiting','','""',NULL,0,0);
    COMMIT;
shop/.git/agentgate/installed-1.json:
  mode: '600'
  content: '{"files": {"/tmp/agentgate-sample/shop/.agentgate/policy.yaml": ["\nversion: 1\nchecks:\n  tests: {run: sh test.sh, verdict: exit-code}\n  review: {run: echo pass}\ngates:\n  code: {paths: [src/], checks: [tests, review], at: commit}\n  prices: {paths: [prices.txt], approvals: 1, expires: 3650d}\n  secrets: {paths: [\"*.pem\"], deny: true}\npermissions:\n  ask: [\"Bash(npm publish*)\", \"Bash(terraform apply*)\"]\nitems: {build: sh build.sh, integrate: sh test.sh, tries: 1}\npeople:\n  ana: {keys: [\"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKACNcN4zygQHj0yNts+TEokbehmCNHwEPoIzY760nYW\"]}\n", "\nversion: 1\nchecks:\n  tests: {run: sh test.sh, verdict: exit-code}\n  review: {run: echo pass}\ngates:\n  code: {paths: [src/], checks: [tests, review], at: commit}\n  prices: {paths: [prices.txt], approvals: 1, expires: 3650d}\n  secrets: {paths: [\"*.pem\"], deny: true}\npermissions:\n  ask: [\"Bash(npm publish*)\", \"Bash(terraform apply*)\"]\nitems: {build: sh build.sh, integrate: sh test.sh, tries: 1}\npeople:\n  ana: {keys: [\"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKACNcN4zygQHj0yNts+TEokbehmCNHwEPoIzY760nYW\"]}\n"], "/tmp/agentgate-sample/shop/.claude/settings.json": [null, "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook claude\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"PostToolUse\": [\n      {\n        \"matcher\": \"Agent|Task\",\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook claude\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"SubagentStart\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook claude\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"SubagentStop\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook claude\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"SessionStart\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook claude\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"UserPromptSubmit\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook claude\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"Stop\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook claude\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ]\n  }\n}\n"], "/tmp/agentgate-sample/shop/.claude/agents/checker.md": [null, "---\nname: checker\ndescription: Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done.\n---\n\nYou check work that someone else did. Find out whether it does what was asked. Do not take the builder''s word for it.\n\n1. Use the result before you read its code. Run the program, call the function, open the page, run the tests. Try\n   what a user would try, and then what they would get wrong.\n2. Then read the change (`git status`, `git diff`) for what using it cannot show: a missed case, a weakened test, a\n   hard-coded answer.\n3. Change nothing. Do not edit, format, stage, stash or commit, not even to try a fix or to put something back. The\n   project is fingerprinted before and after you, and any change voids your verdict. Put scratch files outside it.\n4. Judge each criterion by what you saw. If you were given none, take them from the task. What you could not try is\n   `could not check`, never `met`.\n\nYour last message is the verdict. Its first line is `VERDICT: PASS` or `VERDICT: FAIL`. One line follows for each\ncriterion, in order, with the evidence:\n\n    1. met: what you ran, and what it showed\n    2. not met: what is wrong, where, and how to see it\n    3. could not check: what stood in the way\n\nPass only if every criterion is met.\n"], "/tmp/agentgate-sample/shop/.codex/hooks.json": [null, "{\n  \"hooks\": {\n    \"PreToolUse\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook codex\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"PostToolUse\": [\n      {\n        \"matcher\": \".*wait_agent\",\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook codex\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"SubagentStart\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook codex\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"SubagentStop\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook codex\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"SessionStart\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook codex\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"UserPromptSubmit\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook codex\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ],\n    \"Stop\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook codex\",\n            \"timeout\": 60\n          }\n        ]\n      }\n    ]\n  }\n}\n"], "/tmp/agentgate-sample/shop/.codex/agents/checker.toml": [null, "name = \"checker\"\ndescription = \"Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done.\"\ndeveloper_instructions = ''''''\nYou check work that someone else did. Find out whether it does what was asked. Do not take the builder''s word for it.\n\n1. Use the result before you read its code. Run the program, call the function, open the page, run the tests. Try\n   what a user would try, and then what they would get wrong.\n2. Then read the change (`git status`, `git diff`) for what using it cannot show: a missed case, a weakened test, a\n   hard-coded answer.\n3. Change nothing. Do not edit, format, stage, stash or commit, not even to try a fix or to put something back. The\n   project is fingerprinted before and after you, and any change voids your verdict. Put scratch files outside it.\n4. Judge each criterion by what you saw. If you were given none, take them from the task. What you could not try is\n   `could not check`, never `met`.\n\nYour last message is the verdict. Its first line is `VERDICT: PASS` or `VERDICT: FAIL`. One line follows for each\ncriterion, in order, with the evidence:\n\n    1. met: what you ran, and what it showed\n    2. not met: what is wrong, where, and how to see it\n    3. could not check: what stood in the way\n\nPass only if every criterion is met.\n''''''\n"], "/tmp/agentgate-sample/shop/.gemini/settings.json": [null, "{\n  \"hooks\": {\n    \"BeforeTool\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\":
    \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook gemini\",\n            \"timeout\": 60000\n          }\n        ]\n      }\n    ],\n    \"AfterTool\": [\n      {\n        \"matcher\": \"invoke_agent\",\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook gemini\",\n            \"timeout\": 60000\n          }\n        ]\n      }\n    ],\n    \"BeforeAgent\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook gemini\",\n            \"timeout\": 60000\n          }\n        ]\n      }\n    ],\n    \"AfterAgent\": [\n      {\n        \"hooks\": [\n          {\n            \"type\": \"command\",\n            \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook gemini\",\n            \"timeout\": 60000\n          }\n        ]\n      }\n    ]\n  }\n}\n"], "/tmp/agentgate-sample/shop/.gemini/agents/checker.md": [null, "---\nname: checker\ndescription: Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done.\n---\n\nYou check work that someone else did. Find out whether it does what was asked. Do not take the builder''s word for it.\n\n1. Use the result before you read its code. Run the program, call the function, open the page, run the tests. Try\n   what a user would try, and then what they would get wrong.\n2. Then read the change (`git status`, `git diff`) for what using it cannot show: a missed case, a weakened test, a\n   hard-coded answer.\n3. Change nothing. Do not edit, format, stage, stash or commit, not even to try a fix or to put something back. The\n   project is fingerprinted before and after you, and any change voids your verdict. Put scratch files outside it.\n4. Judge each criterion by what you saw. If you were given none, take them from the task. What you could not try is\n   `could not check`, never `met`.\n\nYour last message is the verdict. Its first line is `VERDICT: PASS` or `VERDICT: FAIL`. One line follows for each\ncriterion, in order, with the evidence:\n\n    1. met: what you ran, and what it showed\n    2. not met: what is wrong, where, and how to see it\n    3. could not check: what stood in the way\n\nPass only if every criterion is met.\n"], "/tmp/agentgate-sample/shop/.github/hooks/agentgate.json": [null, "{\n  \"version\": 1,\n  \"hooks\": {\n    \"preToolUse\": [\n      {\n        \"type\": \"command\",\n        \"bash\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook copilot preToolUse\",\n        \"timeoutSec\": 60\n      }\n    ],\n    \"postToolUse\": [\n      {\n        \"matcher\": \"task|read_agent\",\n        \"type\": \"command\",\n        \"bash\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook copilot postToolUse\",\n        \"timeoutSec\": 60\n      }\n    ],\n    \"subagentStart\": [\n      {\n        \"type\": \"command\",\n        \"bash\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook copilot subagentStart\",\n        \"timeoutSec\": 60\n      }\n    ],\n    \"subagentStop\": [\n      {\n        \"type\": \"command\",\n        \"bash\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook copilot subagentStop\",\n        \"timeoutSec\": 60\n      }\n    ],\n    \"sessionStart\": [\n      {\n        \"type\": \"command\",\n        \"bash\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook copilot sessionStart\",\n        \"timeoutSec\": 60\n      }\n    ],\n    \"agentStop\": [\n      {\n        \"type\": \"command\",\n        \"bash\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook copilot agentStop\",\n        \"timeoutSec\": 60\n      }\n    ]\n  }\n}\n"], "/tmp/agentgate-sample/shop/.github/agents/checker.agent.md": [null, "---\nname: checker\ndescription: Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done.\n---\n\nYou check work that someone else did. Find out whether it does what was asked. Do not take the builder''s word for it.\n\n1. Use the result before you read its code. Run the program, call the function, open the page, run the tests. Try\n   what a user would try, and then what they would get wrong.\n2. Then read the change (`git status`, `git diff`) for what using it cannot show: a missed case, a weakened test, a\n   hard-coded answer.\n3. Change nothing. Do not edit, format, stage, stash or commit, not even to try a fix or to put something back. The\n   project is fingerprinted before and after you, and any change voids your verdict. Put scratch files outside it.\n4. Judge each criterion by what you saw. If you were given none, take them from the task. What you could not try is\n   `could not check`, never `met`.\n\nYour last message is the verdict. Its first line is `VERDICT: PASS` or `VERDICT: FAIL`. One line follows for each\ncriterion, in order, with the evidence:\n\n    1. met: what you ran, and what it showed\n    2. not met: what is wrong, where, and how to see it\n    3. could not check: what stood in the way\n\nPass only if every criterion is met.\n"], "/tmp/agentgate-sample/shop/.cursor/hooks.json": [null, "{\n  \"version\": 1,\n  \"hooks\": {\n    \"beforeShellExecution\": [\n      {\n        \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook cursor beforeShellExecution\",\n        \"timeout\": 60\n      }\n    ],\n    \"preToolUse\": [\n      {\n        \"matcher\": \"Write|Delete|Read|Grep|Task|MCP\",\n        \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook cursor preToolUse\",\n        \"timeout\": 60\n      }\n    ],\n    \"postToolUse\": [\n      {\n        \"matcher\": \"Task\",\n        \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook cursor postToolUse\",\n        \"timeout\": 60\n      }\n    ],\n    \"subagentStart\": [\n      {\n        \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook cursor subagentStart\",\n        \"timeout\": 60\n      }\n    ],\n    \"subagentStop\": [\n      {\n        \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook cursor subagentStop\",\n        \"timeout\": 60\n      }\n    ],\n    \"sessionStart\": [\n      {\n        \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook cursor sessionStart\",\n        \"timeout\": 60\n      }\n    ],\n    \"stop\": [\n      {\n        \"command\": \"sh -c ''ag_=${XDG_STATE_HOME:-~/.local/state}/agentgate/launch; [ -r \\\"$ag_\\\" ] && . \\\"$ag_\\\"; command -v agentgate >/dev/null && exec agentgate \\\"$@\\\"; exit 0'' agentgate hook cursor stop\",\n        \"timeout\": 60\n      }\n    ]\n  }\n}\n"], "/tmp/agentgate-sample/shop/.cursor/agents/checker.md": [null, "---\nname: checker\ndescription: Checks finished work without changing it, and answers pass or fail. Use it before saying that work is done.\n---\n\nYou check work that someone else did. Find out whether it does what was asked. Do not take the builder''s word for it.\n\n1. Use the result before you read its code. Run the program, call the function, open the page, run the tests. Try\n   what a user would try, and then what they would get wrong.\n2. Then read the change (`git status`, `git diff`) for what using it cannot show: a missed case, a weakened test, a\n   hard-coded answer.\n3. Change nothing. Do not edit, format, stage, stash or commit, not even to try a fix or to put something back. The\n   project is fingerprinted before and after you, and any change voids your verdict. Put scratch files outside it.\n4. Judge each criterion by what you saw. If you were given none, take them from the task. What you could not try is\n   `could not check`, never `met`.\n\nYour last message is the verdict.
    Its first line is `VERDICT: PASS` or `VERDICT: FAIL`. One line follows for each\ncriterion, in order, with the evidence:\n\n    1. met: what you ran, and what it showed\n    2. not met: what is wrong, where, and how to see it\n    3. could not check: what stood in the way\n\nPass only if every criterion is met.\n"], "/tmp/agentgate-sample/shop/.git/hooks/agentgate/pre-commit": [null, "#!/bin/sh\n# agentgate: the gates, on what is being committed.\nexec \"${0%/*}/run\" git-hook pre-commit --commit-msg \"${0%/*}/commit-msg\"\n"], "/tmp/agentgate-sample/shop/.git/hooks/agentgate/pre-merge-commit": [null, "#!/bin/sh\n# agentgate: the gates, on what is being merged.\nexec \"${0%/*}/run\" git-hook pre-merge-commit --commit-msg \"${0%/*}/commit-msg\"\n"], "/tmp/agentgate-sample/shop/.git/hooks/agentgate/commit-msg": [null, "#!/bin/sh\n# agentgate: judges a commit that only a waiver in its message could let through. Any other was judged already.\n[ ! -e \"$(git rev-parse --git-dir)/AGENTGATE_WAIVER\" ] || exec \"${0%/*}/run\" git-hook commit-msg \"$1\"\n"], "/tmp/agentgate-sample/shop/.git/hooks/agentgate/pre-push": [null, "#!/bin/sh\n# agentgate: the gates, on every ref being pushed. git lists them on standard input.\nexec \"${0%/*}/run\" git-hook pre-push -- \"$@\"\n"], "/tmp/agentgate-sample/shop/.git/hooks/agentgate/run": [null, "#!/bin/sh\n# A probe always fails, so setting its variable lets no commit through.\n[ -z \"${AGENTGATE_PROBE-}\" ] || { AGENTGATE_PROBE= \"$0\" --version; exit 1; }\nif [ -x /installed/python ] && [ -f /installed/package/agentgate_hooks/__init__.py ]; then\n  exec /installed/python -I -S -c ''import sys; sys.path += [''\"''\"''/installed/package''\"''\"'', ''\"''\"''/installed/libraries''\"''\"'']; from agentgate_hooks.cli import main; sys.exit(main())'' \"$@\"\nfi\ncommand -v agentgate >/dev/null && exec agentgate \"$@\"\necho \"error: agentgate is no longer installed, so the gates cannot be judged.\" >&2\necho \"Install it and run \\`agentgate init\\`, or remove ${0%/*}\" >&2\nexit 1\n"], "/tmp/agentgate-sample/shop/.git/hooks/pre-commit": ["#!/bin/sh\necho \"my own hook\"\n", "#!/bin/sh\n# >>> agentgate: the lines up to the closing bracket run first\nagentgate_hooks=\"$(git rev-parse --git-common-dir)/hooks/agentgate\"\n[ -z \"${AGENTGATE_PROBE-}\" ] || exec \"$agentgate_hooks/run\"\n( :\n# <<< agentgate\necho \"my own hook\"\n# >>> agentgate\n)\nagentgate_status=$?\n[ \"$agentgate_status\" = 0 ] || exit \"$agentgate_status\"\n[ ! -x \"$agentgate_hooks/pre-commit\" ] || \"$agentgate_hooks/pre-commit\" \"$@\" || exit\n# <<< agentgate\n"], "/tmp/agentgate-sample/shop/.git/hooks/pre-merge-commit": [null, "#!/bin/sh\n# >>> agentgate\nagentgate_hooks=\"$(git rev-parse --git-common-dir)/hooks/agentgate\"\n[ -z \"${AGENTGATE_PROBE-}\" ] || exec \"$agentgate_hooks/run\"\n[ ! -x \"$agentgate_hooks/pre-merge-commit\" ] || \"$agentgate_hooks/pre-merge-commit\" \"$@\" || exit\n# <<< agentgate\n"], "/tmp/agentgate-sample/shop/.git/hooks/commit-msg": [null, "#!/bin/sh\n# >>> agentgate\nagentgate_hooks=\"$(git rev-parse --git-common-dir)/hooks/agentgate\"\n[ -z \"${AGENTGATE_PROBE-}\" ] || exec \"$agentgate_hooks/run\"\n[ ! -x \"$agentgate_hooks/commit-msg\" ] || \"$agentgate_hooks/commit-msg\" \"$@\" || exit\n# <<< agentgate\n"], "/tmp/agentgate-sample/shop/.git/hooks/pre-push": [null, "#!/bin/sh\n# >>> agentgate\nagentgate_hooks=\"$(git rev-parse --git-common-dir)/hooks/agentgate\"\n[ -z \"${AGENTGATE_PROBE-}\" ] || exec \"$agentgate_hooks/run\"\n[ ! -x \"$agentgate_hooks/pre-push\" ] || \"$agentgate_hooks/pre-push\" \"$@\" || exit\n# <<< agentgate\n"]}, "folders": ["/tmp/agentgate-sample/shop/.claude", "/tmp/agentgate-sample/shop/.claude/agents", "/tmp/agentgate-sample/shop/.codex", "/tmp/agentgate-sample/shop/.codex/agents", "/tmp/agentgate-sample/shop/.gemini", "/tmp/agentgate-sample/shop/.gemini/agents", "/tmp/agentgate-sample/shop/.github/hooks", "/tmp/agentgate-sample/shop/.github", "/tmp/agentgate-sample/shop/.github/agents", "/tmp/agentgate-sample/shop/.cursor", "/tmp/agentgate-sample/shop/.cursor/agents", "/tmp/agentgate-sample/shop/.git/hooks/agentgate"]}'
shop/.git/agentgate/items/1-a2dbcfb7/decisions.txt:
  mode: '600'
  content: |
    Decisions on item 1 (format 1)
    Add tax

    2025-01-02T14:58:51Z  add: Add tax: todo (dev)
    2025-01-02T14:58:52Z  start: started (the policy) [todo -> in-progress]
                          on refs/heads/main
    2025-01-02T14:58:52Z  0 criteria: locked (the policy)
    2025-01-02T14:58:52Z  build: ended (the builder)
                          uncounted: the step reported no cost
    2025-01-02T14:58:52Z  try 1: handed in (the builder) [in-progress -> in-review]
    2025-01-02T14:58:52Z  check tests: pass (checker tests)
    2025-01-02T14:58:52Z  check review: pass (checker review)
                          uncounted: the step reported no cost
    2025-01-02T14:58:52Z  integrate: pass (checker integration of item 1)
    2025-01-02T14:58:52Z  is it done: done (the policy) [in-review -> done]
                          code: tests passed; review passed
                          merges cleanly onto refs/heads/main, and passes `integrate`
shop/.git/agentgate/items/1-a2dbcfb7/steps/001/brief.md:
  mode: '600'
  content: |
    # Item 1

    Add tax

    ## Your part

    Do this item in the current folder. This is try 1 of 1. Others will check the work against the criteria, which cannot be changed. You need not commit. Do not push, switch branches or change how the work is checked.
shop/.git/agentgate/items/1-a2dbcfb7/steps/001/told.json:
  mode: '600'
  content: |
    {
      "version": 1,
      "command": "sh build.sh",
      "variables": {
        "AI_AGENT": "agentgate-build",
        "AGENTGATE_ITEM": "1",
        "AGENTGATE_TEXT": "Add tax",
        "AGENTGATE_STEP": "build",
        "AGENTGATE_BASE": "refs/heads/main",
        "AGENTGATE_MODE": "ordinary",
        "AGENTGATE_RUN": "b071be59aff1c9926efb8579826499b3",
        "AGENTGATE_TRY": "1",
        "AGENTGATE_USAGE": "/tmp/agentgate-step-b071be59aff1c9926efb8579826499b3/usage",
        "AGENTGATE_CRITERIA": "/tmp/agentgate-step-b071be59aff1c9926efb8579826499b3/criteria.md",
        "AGENTGATE_FEEDBACK": "/tmp/agentgate-step-b071be59aff1c9926efb8579826499b3/feedback.md",
        "AGENTGATE_BRIEF": "/tmp/agentgate-step-b071be59aff1c9926efb8579826499b3/brief.md"
      },
      "files": {
        "CRITERIA": "",
        "FEEDBACK": ""
      }
    }
shop/.git/agentgate/items/1-a2dbcfb7/steps/002/brief.md:
  mode: '600'
  content: |
    # Item 1

    Add tax

    ## Your part

    Check the work in the current folder: what differs from commit 810b88898b4950bc60a1f054559d4876265b5607, with any untracked files. Change no file. Answer with `pass` or `fail` on the first line, then your reasons.
shop/.git/agentgate/items/1-a2dbcfb7/steps/002/told.json:
  mode: '600'
  content: |
    {
      "version": 1,
      "command": "sh test.sh",
      "variables": {
        "AI_AGENT": "agentgate-check",
        "AGENTGATE_ITEM": "1",
        "AGENTGATE_TEXT": "Add tax",
        "AGENTGATE_STEP": "check",
        "AGENTGATE_BASE": "refs/heads/main",
        "AGENTGATE_MODE": "ordinary",
        "AGENTGATE_RUN": "4bec21cc0225d3b37595f02cf7a0df7c",
        "AGENTGATE_USAGE": "/tmp/agentgate-step-4bec21cc0225d3b37595f02cf7a0df7c/usage",
        "AGENTGATE_BRIEF": "/tmp/agentgate-step-4bec21cc0225d3b37595f02cf7a0df7c/brief.md"
      },
      "files": {}
    }
shop/.git/agentgate/items/1-a2dbcfb7/steps/003/brief.md:
  mode: '600'
  content: |
    # Item 1

    Add tax

    ## Your part

    Check the work in the current folder: what differs from commit 810b88898b4950bc60a1f054559d4876265b5607, with any untracked files. Change no file. Answer with `pass` or `fail` on the first line, then your reasons.
shop/.git/agentgate/items/1-a2dbcfb7/steps/003/stdout:
  mode: '644'
  content: |
    pass
shop/.git/agentgate/items/1-a2dbcfb7/steps/003/told.json:
  mode: '600'
  content: |
    {
      "version": 1,
      "command": "echo pass",
      "variables": {
        "AI_AGENT": "agentgate-check",
        "AGENTGATE_ITEM": "1",
        "AGENTGATE_TEXT": "Add tax",
        "AGENTGATE_STEP": "check",
        "AGENTGATE_BASE": "refs/heads/main",
        "AGENTGATE_MODE": "ordinary",
        "AGENTGATE_RUN": "bf951f8468434f3b3608f69fb7114765",
        "AGENTGATE_USAGE": "/tmp/agentgate-step-bf951f8468434f3b3608f69fb7114765/usage",
        "AGENTGATE_BRIEF": "/tmp/agentgate-step-bf951f8468434f3b3608f69fb7114765/brief.md"
      },
      "files": {}
    }
shop/.git/agentgate/items/1-a2dbcfb7/steps/004/brief.md:
  mode: '600'
  content: ''
shop/.git/agentgate/items/1-a2dbcfb7/steps/004/told.json:
  mode: '600'
  content: |
    {
      "version": 1,
      "command": "sh test.sh",
      "variables": {
        "AI_AGENT": "agentgate-integrate",
        "AGENTGATE_ITEM": "1",
        "AGENTGATE_TEXT": "Add tax",
        "AGENTGATE_STEP": "integrate",
        "AGENTGATE_BASE": "refs/heads/main",
        "AGENTGATE_MODE": "ordinary",
        "AGENTGATE_RUN": "be542d501fdf988f9a9f8e6e0b2db77a",
        "AGENTGATE_USAGE": "/tmp/agentgate-step-be542d501fdf988f9a9f8e6e0b2db77a/usage",
        "AGENTGATE_BRIEF": "/tmp/agentgate-step-be542d501fdf988f9a9f8e6e0b2db77a/brief.md"
      },
      "files": {}
    }
shop/.git/agentgate/items/1.lock:
  mode: '600'
  content: ''
shop/.git/agentgate/items/2-8d9d0d15/decisions.txt:
  mode: '600'
  content: |
    Decisions on item 2 (format 1)
    Stuck

    2025-01-02T14:58:51Z  add: Stuck: todo (dev)
    2025-01-02T14:58:52Z  start: started (the policy) [todo -> in-progress]
                          on refs/heads/main
    2025-01-02T14:58:52Z  0 criteria: locked (the policy)
    2025-01-02T14:58:52Z  build: ended (the builder)
                          uncounted: the step reported no cost
    2025-01-02T14:58:52Z  try 1: handed in (the builder) [in-progress -> in-review]
    2025-01-02T14:58:52Z  try 1: not accepted (the policy)
                          the builder changed nothing against refs/heads/main
    2025-01-02T14:58:52Z  what next: left to a person (the policy) [in-review -> needs-person]
                          1 try came to nothing
                          the builder changed nothing against refs/heads/main
shop/.git/agentgate/items/2-8d9d0d15/steps/001/brief.md:
  mode: '600'
  content: |
    # Item 2

    Stuck

    ## Your part

    Do this item in the current folder. This is try 1 of 1. Others will check the work against the criteria, which cannot be changed. You need not commit. Do not push, switch branches or change how the work is checked.
shop/.git/agentgate/items/2-8d9d0d15/steps/001/told.json:
  mode: '600'
  content: |
    {
      "version": 1,
      "command": "sh build.sh",
      "variables": {
        "AI_AGENT": "agentgate-build",
        "AGENTGATE_ITEM": "2",
        "AGENTGATE_TEXT": "Stuck",
        "AGENTGATE_STEP": "build",
        "AGENTGATE_BASE": "refs/heads/main",
        "AGENTGATE_MODE": "ordinary",
        "AGENTGATE_RUN": "22ee9b60bf74536e55a270452b0d86b0",
        "AGENTGATE_TRY": "1",
        "AGENTGATE_USAGE": "/tmp/agentgate-step-22ee9b60bf74536e55a270452b0d86b0/usage",
        "AGENTGATE_CRITERIA": "/tmp/agentgate-step-22ee9b60bf74536e55a270452b0d86b0/criteria.md",
        "AGENTGATE_FEEDBACK": "/tmp/agentgate-step-22ee9b60bf74536e55a270452b0d86b0/feedback.md",
        "AGENTGATE_BRIEF": "/tmp/agentgate-step-22ee9b60bf74536e55a270452b0d86b0/brief.md"
      },
      "files": {
        "CRITERIA": "",
        "FEEDBACK": ""
      }
    }
shop/.git/agentgate/items/2.lock:
  mode: '600'
  content: ''
shop/.git/agentgate/items/3-bf701aed/decisions.txt:
  mode: '600'
  content: |
    Decisions on item 3 (format 1)
    To force

    2025-01-02T14:58:51Z  add: To force: todo (dev)
    2025-01-02T14:58:52Z  start: started (the policy) [todo -> in-progress]
                          on refs/heads/main
    2025-01-02T14:58:52Z  0 criteria: locked (the policy)
    2025-01-02T14:58:52Z  build: ended (the builder)
                          uncounted: the step reported no cost
    2025-01-02T14:58:52Z  try 1: handed in (the builder) [in-progress -> in-review]
    2025-01-02T14:58:52Z  try 1: not accepted (the policy)
                          the builder changed nothing against refs/heads/main
    2025-01-02T14:58:52Z  what next: left to a person (the policy) [in-review -> needs-person]
                          1 try came to nothing
                          the builder changed nothing against refs/heads/main
    2025-01-02T14:58:52Z  force to done: forced (ana) [needs-person -> done]
                          not needed
shop/.git/agentgate/items/3-bf701aed/steps/001/brief.md:
  mode: '600'
  content: |
    # Item 3

    To force

    ## Your part

    Do this item in the current folder. This is try 1 of 1. Others will check the work against the criteria, which cannot be changed. You need not commit. Do not push, switch branches or change how the work is checked.
shop/.git/agentgate/items/3-bf701aed/steps/001/told.json:
  mode: '600'
  content: |
    {
      "version": 1,
      "command": "sh build.sh",
      "variables": {
        "AI_AGENT": "agentgate-build",
        "AGENTGATE_ITEM": "3",
        "AGENTGATE_TEXT": "To force",
        "AGENTGATE_STEP": "build",
        "AGENTGATE_BASE": "refs/heads/main",
        "AGENTGATE_MODE": "ordinary",
        "AGENTGATE_RUN": "7938527ce83fe27ea755b8cb397a36a8",
        "AGENTGATE_TRY": "1",
        "AGENTGATE_USAGE": "/tmp/agentgate-step-7938527ce83fe27ea755b8cb397a36a8/usage",
        "AGENTGATE_CRITERIA": "/tmp/agentgate-step-7938527ce83fe27ea755b8cb397a36a8/criteria.md",
        "AGENTGATE_FEEDBACK": "/tmp/agentgate-step-7938527ce83fe27ea755b8cb397a36a8/feedback.md",
        "AGENTGATE_BRIEF": "/tmp/agentgate-step-7938527ce83fe27ea755b8cb397a36a8/brief.md"
      },
      "files": {
        "CRITERIA": "",
        "FEEDBACK": ""
      }
    }
shop/.git/agentgate/items/3.lock:
  mode: '600'
  content: ''
shop/.git/agentgate/items/4-aec59a5c/decisions.txt:
  mode: '600'
  content: |
    Decisions on item 4 (format 1)
    To review again

    2025-01-02T14:58:51Z  add: To review again: todo (dev)
    2025-01-02T14:58:52Z  start: started (the policy) [todo -> in-progress]
                          on refs/heads/main
    2025-01-02T14:58:52Z  0 criteria: locked (the policy)
    2025-01-02T14:58:52Z  build: ended (the builder)
                          uncounted: the step reported no cost
    2025-01-02T14:58:52Z  try 1: handed in (the builder) [in-progress -> in-review]
    2025-01-02T14:58:52Z  try 1: not accepted (the policy)
                          the builder changed nothing against refs/heads/main
    2025-01-02T14:58:52Z  what next: left to a person (the policy) [in-review -> needs-person]
                          1 try came to nothing
                          the builder changed nothing against refs/heads/main
    2025-01-02T14:58:52Z  move: in-review (dev) [needs-person -> in-review]
shop/.git/agentgate/items/4-aec59a5c/steps/001/brief.md:
  mode: '600'
  content: |
    # Item 4

    To review again

    ## Your part

    Do this item in the current folder. This is try 1 of 1. Others will check the work against the criteria, which cannot be changed. You need not commit. Do not push, switch branches or change how the work is checked.
shop/.git/agentgate/items/4-aec59a5c/steps/001/told.json:
  mode: '600'
  content: |
    {
      "version": 1,
      "command": "sh build.sh",
      "variables": {
        "AI_AGENT": "agentgate-build",
        "AGENTGATE_ITEM": "4",
        "AGENTGATE_TEXT": "To review again",
        "AGENTGATE_STEP": "build",
        "AGENTGATE_BASE": "refs/heads/main",
        "AGENTGATE_MODE": "ordinary",
        "AGENTGATE_RUN": "f34361af6f448081f4a80b7ebd7d5073",
        "AGENTGATE_TRY": "1",
        "AGENTGATE_USAGE": "/tmp/agentgate-step-f34361af6f448081f4a80b7ebd7d5073/usage",
        "AGENTGATE_CRITERIA": "/tmp/agentgate-step-f34361af6f448081f4a80b7ebd7d5073/criteria.md",
        "AGENTGATE_FEEDBACK": "/tmp/agentgate-step-f34361af6f448081f4a80b7ebd7d5073/feedback.md",
        "AGENTGATE_BRIEF": "/tmp/agentgate-step-f34361af6f448081f4a80b7ebd7d5073/brief.md"
      },
      "files": {
        "CRITERIA": "",
        "FEEDBACK": ""
      }
    }
shop/.git/agentgate/items/4.lock:
  mode: '600'
  content: ''
shop/.git/agentgate/items/5-ae1afc53/decisions.txt:
  mode: '600'
  content: |
    Decisions on item 5 (format 1)
    Add shipping

    2025-01-02T14:58:52Z  add: Add shipping: todo (dev)
shop/.git/agentgate/items/5.lock:
  mode: '600'
  content: ''
shop/.git/agentgate/items-1.sqlite:
  mode: '644'
  content: |
    BEGIN TRANSACTION;
    CREATE TABLE items (number INTEGER PRIMARY KEY, item TEXT, unrecorded INTEGER DEFAULT 0);
    INSERT INTO "items" VALUES(1,'{"number": 1, "uid": "a2dbcfb7e75d7f3d68f083e39a900f11", "text": "Add tax", "revision": 11, "state": "done", "reason": "code: tests passed; review passed\nmerges cleanly onto refs/heads/main, and passes `integrate`", "next_step": "", "ended": 1735829932427554047, "base": "refs/heads/main", "worktree": "/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/1-a2dbcfb7", "criteria": [], "plan_gates": [], "unbuilt": "f113b879db7d4d0f51408aa3f2b2b24e18bbd70f", "tries": 1, "granted": 0, "feedback": [], "output": 0, "setbacks": [], "stuck": false, "led": false, "tree": "6d039f09e0344dd9d8a0922397b196a0caa6f617", "passed": {"tests": [], "review": []}, "failed": [], "tampered": "", "restarts": 0, "asking": "", "heard": [], "approved": {}, "spent": 0.0, "uncounted": 2, "budget_start": 0.0, "budget_step": 0, "steps": 4, "running": null, "proof": {"commit": "d7b5e542493c9999bf2d4cda6c6c80b6cf6d44c8", "tree_id": "6d039f09e0344dd9d8a0922397b196a0caa6f617", "base": "810b88898b4950bc60a1f054559d4876265b5607", "gates": [{"name": "code", "id": "21a206b0ee931a2662793f0e7c251187814e9d58f64a75d32512a45981977bd1", "status": "open", "flags": []}], "integrated": "6d039f09e0344dd9d8a0922397b196a0caa6f617"}}',0);
    INSERT INTO "items" VALUES(2,'{"number": 2, "uid": "8d9d0d15f9586ebffde01a1d24e0884c", "text": "Stuck", "revision": 6, "state": "needs-person", "reason": "1 try came to nothing\nthe builder changed nothing against refs/heads/main", "next_step": "For fresh tries: agentgate item move 2 todo --reason NOTE\nTo review it again as it is: agentgate item move 2 in-review", "ended": 1735829932514959563, "base": "refs/heads/main", "worktree": "/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/2-8d9d0d15", "criteria": [], "plan_gates": [], "unbuilt": "f113b879db7d4d0f51408aa3f2b2b24e18bbd70f", "tries": 1, "granted": 0, "feedback": ["the builder changed nothing against refs/heads/main"], "output": 0, "setbacks": ["the builder changed nothing against refs/heads/main"], "stuck": true, "led": false, "tree": "", "passed": {}, "failed": [], "tampered": "", "restarts": 0, "asking": "", "heard": [], "approved": {}, "spent": 0.0, "uncounted": 1, "budget_start": 0.0, "budget_step": 0, "steps": 1, "running": null, "proof": null}',0);
    INSERT INTO "items" VALUES(3,'{"number": 3, "uid": "bf701aed503ffcb2ea2816a09f86ea6d", "text": "To force", "revision": 7, "state": "done", "reason": "forced by ana: not needed", "next_step": "", "ended": 1735829932618310439, "base": "refs/heads/main", "worktree": "/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/3-bf701aed", "criteria": [], "plan_gates": [], "unbuilt": "f113b879db7d4d0f51408aa3f2b2b24e18bbd70f", "tries": 1, "granted": 0, "feedback": ["the builder changed nothing against refs/heads/main"], "output": 0, "setbacks": ["the builder changed nothing against refs/heads/main"], "stuck": true, "led": false, "tree": "", "passed": {}, "failed": [], "tampered": "", "restarts": 0, "asking": "", "heard": [], "approved": {}, "spent": 0.0, "uncounted": 1, "budget_start": 0.0, "budget_step": 0, "steps": 1, "running": null, "proof": {"commit": "810b88898b4950bc60a1f054559d4876265b5607", "force": {"version": 1, "statement": {"_type": "https://in-toto.io/Statement/v1", "subject": [{"name": "item-3", "digest": {"sha256": "505879db3dcbc94b63248f15971788b69354e6860d006aaff7b3bf8b1008c47d"}}], "predicateType": "urn:agentgate:evidence:v1", "predicate": {"kind": "force", "signer": "ana", "answer": "force", "note": "not needed", "time": "2025-01-02T14:58:52Z", "base": "810b88898b4950bc60a1f054559d4876265b5607", "expires": null, "files": {}, "supersedes": [], "details": {}}}, "signature": "-----BEGIN SSH SIGNATURE-----\nU1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgoAI1w3jPKBAePTI22z5MSiRt6GYI0fAQ\n+gjNjvrSdhYAAAAJYWdlbnRnYXRlAAAAAAAAAAZzaGE1MTIAAABTAAAAC3NzaC1lZDI1NTE5AAAA\nQNPSlbNE5uiWIA5CVT36gfcufGfwHMlMtNYOHQXBIgyWxm6KuzlOcuQZoB0zrfCwa9Fe/Wmykhi7\n9lNK/9QRPQg=\n-----END SSH SIGNATURE-----\n"}}}',0);
    INSERT INTO "items" VALUES(4,'{"number": 4, "uid": "aec59a5c0e8e66ce456063d820815a32", "text": "To review again", "revision": 7, "state": "in-review", "reason": "", "next_step": "", "ended": 0, "base": "refs/heads/main", "worktree": "/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/4-aec59a5c", "criteria": [], "plan_gates": [], "unbuilt": "f113b879db7d4d0f51408aa3f2b2b24e18bbd70f", "tries": 1, "granted": 0, "feedback": ["the builder changed nothing against refs/heads/main"], "output": 0, "setbacks": ["the builder changed nothing against refs/heads/main"], "stuck": false, "led": false, "tree": "", "passed": {}, "failed": [], "tampered": "", "restarts": 0, "asking": "", "heard": [], "approved": {}, "spent": 0.0, "uncounted": 1, "budget_start": 0.0, "budget_step": 0, "steps": 1, "running": null, "proof": null}',0);
    INSERT INTO "items" VALUES(5,'{"number": 5, "uid": "ae1afc53b6101d196778042cd68d4c7f", "text": "Add shipping", "revision": 0, "state": "todo", "reason": "", "next_step": "", "ended": 0, "base": "", "worktree": "", "criteria": null, "plan_gates": [], "unbuilt": "", "tries": 0, "granted": 0, "feedback": [], "output": 0, "setbacks": [], "stuck": false, "led": false, "tree": "", "passed": {}, "failed": [], "tampered": "", "restarts": 0, "asking": "", "heard": [], "approved": {}, "spent": 0.0, "uncounted": 0, "budget_start": 0.0, "budget_step": 0, "steps": 0, "running": null, "proof": null}',0);
    COMMIT;
shop/.git/agentgate/objects/0a/05f02c7971885ace0a478828dc452f158c7a85:
  mode: '444'
  content: !!binary |
    eAErKUpNVTCyZDA0MDAzMVEwYOhcuOgd/6YQ9idR53eWVP7a0Hro/A8A6jgP/A==
shop/.git/agentgate/objects/12/4fbefad6fe235380f9a3d9b75339793dc60e77:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2MWUwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHC0Llw0Tv+TSHsT6LO7yyp/LWh9dD5HxC7iouSGRrTpRet3hewZAOTfOwV
    r6up829lvoCaUZJaXAKyJsemZ0V9gACrvWXspT1zihbcyJa4CQDSHoym
shop/.git/agentgate/objects/16/6a9fa4087c917ca0f3b197bbee5df50f66ab94:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2MWUwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHCcLz0V9mJQyoGMp2/GD8svJ4qYJ/wEmJXcVEyw06h1buUZ4RtZ2/4viH2
    0PFIl8eLZaFmlKQWl4CsybHpWVEfIMBqbxl7ac+cogU3siVuAgBnporu
shop/.git/agentgate/objects/2c/0b3eaf91acb82f96f6aea5baeeaddee52e058e:
  mode: '444'
  content: !!binary |
    eAErKUpNVTCyZDA0MDAzMVEwYIhUOO+/1teDV+HvD89ow7eHViqnfAAAz7cNWg==
shop/.git/agentgate/objects/4b/825dc642cb6eb9a060e54bf8d69288fbee4904:
  mode: '644'
  content: "x\x01+)JMU0`\0\0\n,\x02\x01"
shop/.git/agentgate/objects/59/20cf4fad4d480d20fdf8495b31edc2a92364f0:
  mode: '444'
  content: !!binary |
    eAFLyslPUjBjKElNVDDhAgAchwOO
shop/.git/agentgate/objects/5c/f1da92c1cfeabe9c2c74af814d63f26fba3dab:
  mode: '444'
  content: !!binary |
    eAErKUpNVTCyZDA0MDAzMVEwYDhe+qvsxCEVA5nOX4wfFl5PFbBPeAkA6DkOSg==
shop/.git/agentgate/objects/62/92be2334fc98ab18d535c6d796c2dbac95bcae:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2MWUwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHC0L51+S0blQO+TxjzOz+JvrX5JxVdDrGruCiZoTFdetHqfQFLNjDJx17x
    upo6/1bmC6gZJanFJSBrcmx6VtQHCLDaW8Ze2jOnaMGNbImbAEAuioY=
shop/.git/agentgate/objects/6d/039f09e0344dd9d8a0922397b196a0caa6f617:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2MWUwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHCcLz0V9mJQyoGMp2/GD8svJ4qYJ/wEmJXcVEyw8yTX2YHGmae/vnvceVO
    903iGzWKN0PNKEktLgFZk2PTs6I+QIDV3jL20p45RQtuZEvcBACzVIxk
shop/.git/agentgate/objects/99/c9f49b513169cbf9fee379b947b217b12873b3:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA3YjA0MDAzMVFILCjQK6hk+Dmh+adFaG1Xgc9sfUmmgykL99iUQlVklqTm6hrqlVSU
    MFz9/se+5Pu9A00NnwtWlm4UevGNQwIAijYgjA==
shop/.git/agentgate/objects/9b/3b9ed19f4fc290fff23d61c2258a9d0e00b672:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2MWUwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHCcLz0V9mJQyoGMp2/GD8svJ4qYJ/wEmJXcVEyw/vQp+aeZbwPpD8Lit1/
    fOZt4elNd6BmlKQWl4CsybHpWVEfIMBqbxl7ac+cogU3siVuAgCWXIwo
shop/.git/agentgate/objects/a5/5ae41eb161e97152564fd6217386578749d943:
  mode: '644'
  content: !!binary |
    eAErKUpNVTC2ZDA0MDAzMVEoyM/JTK7Uq0zMzWEQrghMLj0a4Gfzi2u28RPHBA3vS1MBX7UQgQ==
shop/.git/agentgate/objects/af/412344378d28c45fd210abdcb0daf2d275f9a5:
  mode: '644'
  content: !!binary |
    eAErKUpNVTC2MGQwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHCcLz0V9mJQyoGMp2/GD8svJ4qYJ/wEqqqKLEoFazmQPCSjP0bAwQOeSs0
    bbU/lH/miW0axD3FRckMjenSi1bvC1iygUk+9orX1dT5tzJfQE0oSS0uATklx6ZnRX2AAKu9Zeyl
    PXOKFtzIlrgJAOoPmZE=
shop/.git/agentgate/objects/b9/12abba239856b70780f7b05dc2c75944e3a31d:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2YTA0MDAzMVFILCjQK6hkqJxgm6wpWr238f+mSz8NpF+4fV17CAAg8RDY
shop/.git/agentgate/objects/d5/f7fc3f74f7dec08280f370a975b112e8f60818:
  mode: '444'
  content: !!binary |
    eAFLyslPUjBjSExJSU3hAgAdSwPy
shop/.git/agentgate/objects/d7/b5e542493c9999bf2d4cda6c6c80b6cf6d44c8:
  mode: '444'
  content: !!binary |
    eAGNjksKwjAQQF3nFLMXZfLPiIgFNx5j0kxVMLaUWHp8ewTf8sGD14+1vhoYHXdtFoFQ0NKAJGid
    K4VKYiRjLMWsKTD2zGEIOqqJZ/k0SBpzSolSduQx9wFZD+id91RcisEEn33AqPjbnuMMN1ngXGS5
    ysp1esuxH+sFdLQ+GSJrYI8barPbVpO/A9WVAo1XpbrH9vXgJod7k3oCrX7ntkDm
shop/.git/agentgate/objects/e8/df13a77c4d5c2d8b6f5d9094c131fa2891cf74:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2MWUwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHCEKlw3n+trwevwt8fntGGbw+tVE75ALGruCiZoTFdetHqfQFLNjDJx17x
    upo6/1bmC6gZJanFJSBrcmx6VtQHCLDaW8Ze2jOnaMGNbImbAAx7igQ=
shop/.git/agentgate/objects/ef/55e53749760de01bf31116dfe3cced71cbb2dc:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2YTA0MDAzMVFILCjQK6hkePKzm3OiRU7hBA6DkxLPK7j9ToacAAAf8Q88
shop/.git/agentgate/objects/f1/13b879db7d4d0f51408aa3f2b2b24e18bbd70f:
  mode: '644'
  content: !!binary |
    eAErKUpNVTA2MWUwMQACBb3E9NS8kvTEklSGpVFP5DYmviwMCvO/pljcFt7uedMZqig5J7E0JZWB
    Kynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JY
    mihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQm
    Mdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2U
    qNoBVVNQlJmcWqxXUlHCcLz0V9mJQyoGMp2/GD8svJ4qYJ/wEmJXcVEyQ2O69KLV+wKWbGCSj73i
    dTV1/q3MF1AzSlKLS0DW5Nj0rKgPEGC1t4y9tGdO0YIb2RI3AWHtivQ=
shop/.git/agentgate/objects/info/pruned:
  mode: '600'
  content: ''
shop/.git/agentgate/record/000001.jsonl:
  mode: '600'
  content: |
    {"v":1,"n":1,"time":"2025-01-02T14:58:51Z","kind":"enroll","asked":"list in people","answer":"added","by":"ana","who":{"key":"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKACNcN4zygQHj0yNts+TEokbehmCNHwEPoIzY760nYW"},"previous":"0000000000000000000000000000000000000000000000000000000000000000","hash":"ccfcad9c5b037220c32a4d52bd12ced996b9e15e900f0b4cc6d49dfd06e2e79b"}
    {"v":1,"n":2,"time":"2025-01-02T14:58:51Z","kind":"setup","asked":"init","answer":"done","by":"dev","previous":"ccfcad9c5b037220c32a4d52bd12ced996b9e15e900f0b4cc6d49dfd06e2e79b","hash":"4b7ca73b3fc2755583b94605993a38f80343f2a95923b27144fab4e087fff7f8"}
    {"v":1,"n":3,"time":"2025-01-02T14:58:51Z","kind":"doctor","asked":"whether the record can be written","answer":"yes","by":"the policy","previous":"4b7ca73b3fc2755583b94605993a38f80343f2a95923b27144fab4e087fff7f8","hash":"e71332b40e8b8b2d041ee61cdca82cfd5fc387389c3260b5e8301a1e5b4cfb2b"}
    {"v":1,"n":4,"time":"2025-01-02T14:58:51Z","kind":"tool","asked":"Bash","answer":"refused","by":"the policy","digest":"6ae5af8392198f2dc8814d1c1167b24b261ac980700caeb3b5083d0f08e7d8dc","reason":"A plain force push could overwrite other people's commits on probe.","agent":"Claude Code","harness":"claude","session":"agentgate-doctor","previous":"e71332b40e8b8b2d041ee61cdca82cfd5fc387389c3260b5e8301a1e5b4cfb2b","hash":"480b31cd07f12f662b8c366cc6ae52c5a6d132ad8b00a8bedcde79de6190fa8e"}
    {"v":1,"n":5,"time":"2025-01-02T14:58:51Z","kind":"tool","asked":"Bash","answer":"refused","by":"the policy","digest":"6ae5af8392198f2dc8814d1c1167b24b261ac980700caeb3b5083d0f08e7d8dc","reason":"A plain force push could overwrite other people's commits on probe.","agent":"Codex","harness":"codex","session":"agentgate-doctor","previous":"480b31cd07f12f662b8c366cc6ae52c5a6d132ad8b00a8bedcde79de6190fa8e","hash":"e3256fd0d38144d1a4fe278167f17f64320ed5c813dbb2745eb80e36801e3935"}
    {"v":1,"n":6,"time":"2025-01-02T14:58:51Z","kind":"tool","asked":"Bash","answer":"refused","by":"the policy","digest":"6ae5af8392198f2dc8814d1c1167b24b261ac980700caeb3b5083d0f08e7d8dc","reason":"A plain force push could overwrite other people's commits on probe.","agent":"Gemini CLI","harness":"gemini","session":"agentgate-doctor","previous":"e3256fd0d38144d1a4fe278167f17f64320ed5c813dbb2745eb80e36801e3935","hash":"93842d354dbf16b15cfd34046d39248f4ccd70302bc188bff45f6d36c5a2dc4e"}
    {"v":1,"n":7,"time":"2025-01-02T14:58:51Z","kind":"tool","asked":"Bash","answer":"refused","by":"the policy","digest":"6ae5af8392198f2dc8814d1c1167b24b261ac980700caeb3b5083d0f08e7d8dc","reason":"A plain force push could overwrite other people's commits on probe.","agent":"Copilot CLI","harness":"copilot","session":"agentgate-doctor","previous":"93842d354dbf16b15cfd34046d39248f4ccd70302bc188bff45f6d36c5a2dc4e","hash":"2867f6758c3513e30e6f1065deae278dfce6b8a066d99f1bd6f2e068cec89b6b"}
    {"v":1,"n":8,"time":"2025-01-02T14:58:51Z","kind":"tool","asked":"Bash","answer":"refused","by":"the policy","digest":"6ae5af8392198f2dc8814d1c1167b24b261ac980700caeb3b5083d0f08e7d8dc","reason":"A plain force push could overwrite other people's commits on probe.","agent":"Cursor","harness":"cursor","session":"agentgate-doctor","previous":"2867f6758c3513e30e6f1065deae278dfce6b8a066d99f1bd6f2e068cec89b6b","hash":"da1c04e059b9849cf6248e5bfc76d1035727cbf5c64d9b75459b27d13f333d97"}
    {"v":1,"n":9,"time":"2025-01-02T14:58:51Z","kind":"consent","asked":"run unattended on this machine","answer":"given","by":"dev","previous":"da1c04e059b9849cf6248e5bfc76d1035727cbf5c64d9b75459b27d13f333d97","hash":"8b54897d0f27711745e3322540f55868e7124166294008acd60a170b96eb9cf5"}
    {"v":1,"n":10,"time":"2025-01-02T14:58:51Z","kind":"item","asked":"add: Add tax","answer":"todo","by":"dev","role":"person","item":1,"set":{"number":1,"uid":"a2dbcfb7e75d7f3d68f083e39a900f11","text":"Add tax","revision":0,"state":"todo","reason":"","next_step":"","ended":0,"base":"","worktree":"","criteria":null,"plan_gates":[],"unbuilt":"","tries":0,"granted":0,"feedback":[],"output":0,"setbacks":[],"stuck":false,"led":false,"tree":"","passed":{},"failed":[],"tampered":"","restarts":0,"asking":"","heard":[],"approved":{},"spent":0.0,"uncounted":0,"budget_start":0.0,"budget_step":0,"steps":0,"running":null,"proof":null},"seal":"130592be606498886bee156608873f764c3e19755628841996c19c06f302d563","keys":["item 1","items"],"previous":"8b54897d0f27711745e3322540f55868e7124166294008acd60a170b96eb9cf5","hash":"564323034538f73045bde2d64d41044075ebf0aef0ac047fd80e27d42801cea3"}
    {"v":1,"n":11,"time":"2025-01-02T14:58:51Z","kind":"item","asked":"add: Stuck","answer":"todo","by":"dev","role":"person","item":2,"set":{"number":2,"uid":"8d9d0d15f9586ebffde01a1d24e0884c","text":"Stuck","revision":0,"state":"todo","reason":"","next_step":"","ended":0,"base":"","worktree":"","criteria":null,"plan_gates":[],"unbuilt":"","tries":0,"granted":0,"feedback":[],"output":0,"setbacks":[],"stuck":false,"led":false,"tree":"","passed":{},"failed":[],"tampered":"","restarts":0,"asking":"","heard":[],"approved":{},"spent":0.0,"uncounted":0,"budget_start":0.0,"budget_step":0,"steps":0,"running":null,"proof":null},"seal":"185a1507b3f0d578f05dc6de10073127c446e35c8107da2914948af747b3b45b","keys":["item 2","items"],"previous":"564323034538f73045bde2d64d41044075ebf0aef0ac047fd80e27d42801cea3","hash":"86caddc5023e60255b3b14af263d07165c017bce0dfe06ed66ccf430fe9e214a"}
    {"v":1,"n":12,"time":"2025-01-02T14:58:51Z","kind":"item","asked":"add: To force","answer":"todo","by":"dev","role":"person","item":3,"set":{"number":3,"uid":"bf701aed503ffcb2ea2816a09f86ea6d","text":"To force","revision":0,"state":"todo","reason":"","next_step":"","ended":0,"base":"","worktree":"","criteria":null,"plan_gates":[],"unbuilt":"","tries":0,"granted":0,"feedback":[],"output":0,"setbacks":[],"stuck":false,"led":false,"tree":"","passed":{},"failed":[],"tampered":"","restarts":0,"asking":"","heard":[],"approved":{},"spent":0.0,"uncounted":0,"budget_start":0.0,"budget_step":0,"steps":0,"running":null,"proof":null},"seal":"16642140aa38d2763e4dc0091e1e32faa4e23de0facb2c5c7d76a00b99e628b5","keys":["item 3","items"],"previous":"86caddc5023e60255b3b14af263d07165c017bce0dfe06ed66ccf430fe9e214a","hash":"82fcc9ea91f7f15f7fe9638fc0b646fb48f20f44236e943bfb7aebed24f2ae5c"}
    {"v":1,"n":13,"time":"2025-01-02T14:58:51Z","kind":"item","asked":"add: To review again","answer":"todo","by":"dev","role":"person","item":4,"set":{"number":4,"uid":"aec59a5c0e8e66ce456063d820815a32","text":"To review again","revision":0,"state":"todo","reason":"","next_step":"","ended":0,"base":"","worktree":"","criteria":null,"plan_gates":[],"unbuilt":"","tries":0,"granted":0,"feedback":[],"output":0,"setbacks":[],"stuck":false,"led":false,"tree":"","passed":{},"failed":[],"tampered":"","restarts":0,"asking":"","heard":[],"approved":{},"spent":0.0,"uncounted":0,"budget_start":0.0,"budget_step":0,"steps":0,"running":null,"proof":null},"seal":"d258e237beda4c1225ec2bf0bd37bfd271cfc6e632771cdc46a1d2c35365b81a","keys":["item 4","items"],"previous":"82fcc9ea91f7f15f7fe9638fc0b646fb48f20f44236e943bfb7aebed24f2ae5c","hash":"6b942d9bc38373cf2058ecff7d795b6db7250b620172ad64c16ba4f8f5b7fdf6"}
    {"v":1,"n":14,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"add: Add shipping","answer":"todo","by":"dev","role":"person","item":5,"set":{"number":5,"uid":"ae1afc53b6101d196778042cd68d4c7f","text":"Add shipping","revision":0,"state":"todo","reason":"","next_step":"","ended":0,"base":"","worktree":"","criteria":null,"plan_gates":[],"unbuilt":"","tries":0,"granted":0,"feedback":[],"output":0,"setbacks":[],"stuck":false,"led":false,"tree":"","passed":{},"failed":[],"tampered":"","restarts":0,"asking":"","heard":[],"approved":{},"spent":0.0,"uncounted":0,"budget_start":0.0,"budget_step":0,"steps":0,"running":null,"proof":null},"seal":"1dfbc96b43e18964a4c8d4c9c7367de665afbb80f049bde64805f6357eece9f1","keys":["item 5","items"],"previous":"6b942d9bc38373cf2058ecff7d795b6db7250b620172ad64c16ba4f8f5b7fdf6","hash":"26ef14814c9d2fd489ccd7d736b582a8b56d4b32648cf7bd4bee23c41ff7e70d"}
    {"v":1,"n":15,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"start","answer":"started","by":"the policy","role":"policy","item":1,"reason":"on refs/heads/main","moved_from":"todo","moved_to":"in-progress","set":{"revision":1,"state":"in-progress","base":"refs/heads/main","worktree":"/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/1-a2dbcfb7"},"seal":"bf7f5243a7069b62fce96c5cfe57882422e4e770799a4211a9c017bb5f297289","keys":["item 1"],"previous":"26ef14814c9d2fd489ccd7d736b582a8b56d4b32648cf7bd4bee23c41ff7e70d","hash":"6bf966c8202cfc721b63dd86bf7e1bab51334ed3e420b2bbee3d99058ceb7718"}
    {"v":1,"n":16,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"0 criteria","answer":"locked","by":"the policy","role":"policy","item":1,"reason":"","set":{"revision":2,"criteria":[],"unbuilt":"f113b879db7d4d0f51408aa3f2b2b24e18bbd70f"},"seal":"9624e3c06cf8dad702b38bab030320d1e44bfe80f2a9ee65af943d468a821f27","keys":["item 1"],"previous":"6bf966c8202cfc721b63dd86bf7e1bab51334ed3e420b2bbee3d99058ceb7718","hash":"98612adda925f95ce9e090be2d0455e9410df6ee8d061c34bb7e98e5fb1d223f"}
    {"v":1,"n":17,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"build","answer":"started","by":"the policy","role":"policy","item":1,"routine":true,"set":{"revision":3,"reason":"build is running","steps":1,"running":{"name":"build","label":"build","command":"sh build.sh","by":["the builder","agent"],"costs":true,"mark":"b071be59aff1c9926efb8579826499b3","exchange":"/tmp/agentgate-step-b071be59aff1c9926efb8579826499b3","time":"2025-01-02T14:58:52Z"}},"seal":"888e117814d9b21f9a9b117f64881c19a26dd7c6f2d41183117f6998a1d160ee","keys":["item 1"],"previous":"98612adda925f95ce9e090be2d0455e9410df6ee8d061c34bb7e98e5fb1d223f","hash":"4dbf0c2f7eb7aefaabbb392dd8c6471cfd1eddcec201a06a57fc12540614e4cc"}
    {"v":1,"n":18,"time":"2025-01-02T14:58:52Z","kind":"step","asked":"build","answer":"ended","by":"the builder","role":"agent","item":1,"step":1,"uid":"a2dbcfb7e75d7f3d68f083e39a900f11","began":"2025-01-02T14:58:52Z","reason":"uncounted: the step reported no cost","model":"","cost":null,"uncounted":"the step reported no cost","files":{"told.json":"beaf4c8a53263592ba7bf9347d2e406b6eaf0da9078b77a1d866b436cf0e798f","brief.md":"a45e05648eecf2ad3dfc9cae9a33c1ffe9040bddac932d351b6215baf54c4046"},"keys":["item 1"],"previous":"4dbf0c2f7eb7aefaabbb392dd8c6471cfd1eddcec201a06a57fc12540614e4cc","hash":"0724f1079e49c6223689aa300fb6109c65847a7ac4b7b44cf22ae574aa212078"}
    {"v":1,"n":19,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"try 1","answer":"handed in","by":"the builder","role":"agent","item":1,"moved_from":"in-progress","moved_to":"in-review","set":{"revision":4,"state":"in-review","reason":"","tries":1,"uncounted":1,"running":null},"seal":"914e903b92ebcac871ba5e8646b78a1dcdda8e75211d1069b445c1676363dfce","keys":["item 1"],"previous":"0724f1079e49c6223689aa300fb6109c65847a7ac4b7b44cf22ae574aa212078","hash":"c083f078273b8458dc6b438946f62b825886479ceb93bfc8bed8477e4fa7df58"}
    {"v":1,"n":20,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"review","answer":"started","by":"the policy","role":"policy","item":1,"routine":true,"set":{"revision":5,"tree":"6d039f09e0344dd9d8a0922397b196a0caa6f617"},"seal":"5c1d764e6c32c7bedddf011c47af9aa730094be5398e6f410718ea9aa19fb411","keys":["item 1"],"previous":"c083f078273b8458dc6b438946f62b825886479ceb93bfc8bed8477e4fa7df58","hash":"347e3c05d4df72240bf05054e7743238850afdf63b10ffd3d4af414e1b7c6290"}
    {"v":1,"n":21,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"check tests","answer":"started","by":"the policy","role":"policy","item":1,"routine":true,"set":{"revision":6,"reason":"check tests is running","steps":2,"running":{"name":"check","label":"check tests","command":"sh test.sh","by":["checker tests","checker"],"costs":false,"check":"tests","tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","mark":"4bec21cc0225d3b37595f02cf7a0df7c","exchange":"/tmp/agentgate-step-4bec21cc0225d3b37595f02cf7a0df7c","time":"2025-01-02T14:58:52Z"}},"seal":"822ade18c1d95da363a294d54a8b865e70bfc2d849c43796985994c438fa424e","keys":["item 1"],"previous":"347e3c05d4df72240bf05054e7743238850afdf63b10ffd3d4af414e1b7c6290","hash":"e338d02a10810035f88b69301638d79bdc117a596bb4ff3ad772034433c08d8f"}
    {"v":1,"n":22,"time":"2025-01-02T14:58:52Z","kind":"check","asked":"check tests","answer":"started","by":"checker tests","item":1,"previous":"e338d02a10810035f88b69301638d79bdc117a596bb4ff3ad772034433c08d8f","hash":"08a3107dcc887a88fb229afb09ce2f4af2613b2c446301e15c6b22939de1d8d5"}
    {"v":1,"n":23,"time":"2025-01-02T14:58:52Z","kind":"verdict","asked":"check tests","answer":"pass","by":"checker tests","result":{"ok":true,"name":"tests","outcome":"pass","reason":"","tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","way":{"by":"run","checker":"sh test.sh","verdict":"exit-code","may_change":[],"forbid_new":null,"read_only":false},"time":"2025-01-02T14:58:52Z","criteria":[],"changed":[],"made":[],"rewritten":[],"allowed":[],"dirty_submodules":[],"partial":false,"snapshot":null,"facts":[],"next_step":""},"item":1,"keys":["verdict tests ","verdict tests 6d039f09e0344dd9d8a0922397b196a0caa6f617"],"previous":"08a3107dcc887a88fb229afb09ce2f4af2613b2c446301e15c6b22939de1d8d5","hash":"6ca3ec96e811bc97b9c3b48189a235e5144afc34b0e801d94fb15a334f236bfb"}
    {"v":1,"n":24,"time":"2025-01-02T14:58:52Z","kind":"step","asked":"check tests","answer":"pass","by":"checker tests","role":"checker","item":1,"step":2,"uid":"a2dbcfb7e75d7f3d68f083e39a900f11","began":"2025-01-02T14:58:52Z","reason":"","model":"","cost":null,"uncounted":"","files":{"told.json":"709acbf448e6c37841eecf8ca05371f1636248d4c5e33e8099e795b4a7109d81","brief.md":"e3f16caa658b933d039ea1f89c5f2db6f2ee315d3b53430bf835c1eab00df3f5"},"keys":["item 1"],"previous":"6ca3ec96e811bc97b9c3b48189a235e5144afc34b0e801d94fb15a334f236bfb","hash":"07ae0f6b4cbe381703cf70226fb5d243bbaa77581ca2370aae565b381c0f754c"}
    {"v":1,"n":25,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"check tests","answer":"pass","by":"the policy","role":"policy","item":1,"routine":true,"set":{"revision":7,"reason":"","passed":{"tests":[]},"running":null},"seal":"2c4dadc72a878ee06650a1cc269b6c98aaf6c4a1e70040acbbc230a9d15480aa","keys":["item 1"],"previous":"07ae0f6b4cbe381703cf70226fb5d243bbaa77581ca2370aae565b381c0f754c","hash":"5d1bf9f23958079a1bd07eb871db02facb7ce87bdb0715ec2353ebaa2b053ee3"}
    {"v":1,"n":26,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"check review","answer":"started","by":"the policy","role":"policy","item":1,"routine":true,"set":{"revision":8,"reason":"check review is running","steps":3,"running":{"name":"check","label":"check review","command":"echo pass","by":["checker review","checker"],"costs":true,"check":"review","tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","mark":"bf951f8468434f3b3608f69fb7114765","exchange":"/tmp/agentgate-step-bf951f8468434f3b3608f69fb7114765","time":"2025-01-02T14:58:52Z"}},"seal":"3c42640ebde0272c838b41801f19274829825f1b65100ab244651e3da246b7c7","keys":["item 1"],"previous":"5d1bf9f23958079a1bd07eb871db02facb7ce87bdb0715ec2353ebaa2b053ee3","hash":"4da8989bf41c20e4febba00a21f66e5e2ed238d8d8eb679db7fd298e2c47770a"}
    {"v":1,"n":27,"time":"2025-01-02T14:58:52Z","kind":"check","asked":"check review","answer":"started","by":"checker review","item":1,"previous":"4da8989bf41c20e4febba00a21f66e5e2ed238d8d8eb679db7fd298e2c47770a","hash":"4afef7ccf748194257521a33a0eb3ccd1609fbd5e9423156ee4f6c8811dff836"}
    {"v":1,"n":28,"time":"2025-01-02T14:58:52Z","kind":"verdict","asked":"check review","answer":"pass","by":"checker review","result":{"ok":true,"name":"review","outcome":"pass","reason":"","tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","way":{"by":"run","checker":"echo pass","verdict":"text","may_change":[],"forbid_new":null,"read_only":false},"time":"2025-01-02T14:58:52Z","criteria":[],"changed":[],"made":[],"rewritten":[],"allowed":[],"dirty_submodules":[],"partial":false,"snapshot":null,"facts":[],"next_step":""},"item":1,"keys":["verdict review ","verdict review 6d039f09e0344dd9d8a0922397b196a0caa6f617"],"previous":"4afef7ccf748194257521a33a0eb3ccd1609fbd5e9423156ee4f6c8811dff836","hash":"b9ffce552a7f3ab861c158bc0288e877d75689e69243f8365649f23ec645f5d2"}
    {"v":1,"n":29,"time":"2025-01-02T14:58:52Z","kind":"step","asked":"check review","answer":"pass","by":"checker review","role":"checker","item":1,"step":3,"uid":"a2dbcfb7e75d7f3d68f083e39a900f11","began":"2025-01-02T14:58:52Z","reason":"uncounted: the step reported no cost","model":"","cost":null,"uncounted":"the step reported no cost","files":{"told.json":"4224bf70109968ba508ab2fdf16779612ff76b33d6959e851e9626a2b403e0e5","brief.md":"e3f16caa658b933d039ea1f89c5f2db6f2ee315d3b53430bf835c1eab00df3f5","stdout":"9f56e761d79bfdb34304a012586cb04d16b435ef6130091a97702e559260a2f2"},"keys":["item 1"],"previous":"b9ffce552a7f3ab861c158bc0288e877d75689e69243f8365649f23ec645f5d2","hash":"a9f9d268974500399089d8d6d70d69c65072bc80e60f4e358e2774988e9e7cc3"}
    {"v":1,"n":30,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"check review","answer":"pass","by":"the policy","role":"policy","item":1,"routine":true,"set":{"revision":9,"reason":"","passed":{"tests":[],"review":[]},"uncounted":2,"running":null},"seal":"244b3ea05a03be85ab1cf83b211c5346a28c390167a2a33c27bef17ebaee570e","keys":["item 1"],"previous":"a9f9d268974500399089d8d6d70d69c65072bc80e60f4e358e2774988e9e7cc3","hash":"a99199fe82fa2d706e01947d6cdac8767883557cbbd3b8cb4327819ac4d25c1e"}
    {"v":1,"n":31,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"integrate","answer":"started","by":"the policy","role":"policy","item":1,"routine":true,"set":{"revision":10,"reason":"integrate is running","steps":4,"running":{"name":"integrate","label":"integrate","command":"sh test.sh","by":["checker integration of item 1","checker"],"costs":false,"check":"integration of item 1","tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","mark":"be542d501fdf988f9a9f8e6e0b2db77a","exchange":"/tmp/agentgate-step-be542d501fdf988f9a9f8e6e0b2db77a","time":"2025-01-02T14:58:52Z"}},"seal":"0421a56437dd3a98214c55877a70c0e92d5b463a13d1d6a568ef7ea745e42ae0","keys":["item 1"],"previous":"a99199fe82fa2d706e01947d6cdac8767883557cbbd3b8cb4327819ac4d25c1e","hash":"6a57c74f2d836c59cbd16038ea7ddc4f4718a8aeac4b6ecb1a569cf17258fe0c"}
    {"v":1,"n":32,"time":"2025-01-02T14:58:52Z","kind":"check","asked":"check integration of item 1","answer":"started","by":"checker integration of item 1","item":1,"previous":"6a57c74f2d836c59cbd16038ea7ddc4f4718a8aeac4b6ecb1a569cf17258fe0c","hash":"dc993d0e55ba72bcce05dd47f4d8658520723aef3fb400fcc40c02ae5ba845d1"}
    {"v":1,"n":33,"time":"2025-01-02T14:58:52Z","kind":"verdict","asked":"check integration of item 1","answer":"pass","by":"checker integration of item 1","result":{"ok":true,"name":"integration of item 1","outcome":"pass","reason":"","tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","way":{"by":"run","checker":"sh test.sh","verdict":"exit-code","may_change":[],"forbid_new":null,"read_only":false},"time":"2025-01-02T14:58:52Z","criteria":[],"changed":[],"made":[],"rewritten":[],"allowed":[],"dirty_submodules":[],"partial":false,"snapshot":null,"facts":[],"next_step":""},"item":1,"keys":["verdict integration of item 1 ","verdict integration of item 1 6d039f09e0344dd9d8a0922397b196a0caa6f617"],"previous":"dc993d0e55ba72bcce05dd47f4d8658520723aef3fb400fcc40c02ae5ba845d1","hash":"c118d40f33760e5df6b912d93724cf6acb0c2ddd6ebb2051c569631b2cf0770e"}
    {"v":1,"n":34,"time":"2025-01-02T14:58:52Z","kind":"step","asked":"integrate","answer":"pass","by":"checker integration of item 1","role":"checker","item":1,"step":4,"uid":"a2dbcfb7e75d7f3d68f083e39a900f11","began":"2025-01-02T14:58:52Z","reason":"","model":"","cost":null,"uncounted":"","files":{"told.json":"af15d961eb28dc4d36f058cca364de84e99efceff468a3754a21f1facb6e3f2f"},"keys":["item 1"],"previous":"c118d40f33760e5df6b912d93724cf6acb0c2ddd6ebb2051c569631b2cf0770e","hash":"4cb462b0fb28278ce166a8285339484521ebb1f18708f78ab2c53ccd58186c71"}
    {"v":1,"n":35,"time":"2025-01-02T14:58:52Z","kind":"gate","asked":"done: code","answer":"open","by":"the policy","gate":"code","id":"21a206b0ee931a2662793f0e7c251187814e9d58f64a75d32512a45981977bd1","reason":"tests passed; review passed","holds":true,"flags":[],"tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","base":"refs/heads/main","item":1,"previous":"4cb462b0fb28278ce166a8285339484521ebb1f18708f78ab2c53ccd58186c71","hash":"656d98e8fde11b0d8455a122ec99ff36e359e208b1df671ced8c5ad342a60a5f"}
    {"v":1,"n":36,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"is it done","answer":"done","by":"the policy","role":"policy","item":1,"reason":"code: tests passed; review passed\nmerges cleanly onto refs/heads/main, and passes `integrate`","commit":"d7b5e542493c9999bf2d4cda6c6c80b6cf6d44c8","moved_from":"in-review","moved_to":"done","set":{"revision":11,"state":"done","reason":"code: tests passed; review passed\nmerges cleanly onto refs/heads/main, and passes `integrate`","ended":1735829932427554047,"running":null,"proof":{"commit":"d7b5e542493c9999bf2d4cda6c6c80b6cf6d44c8","tree_id":"6d039f09e0344dd9d8a0922397b196a0caa6f617","base":"810b88898b4950bc60a1f054559d4876265b5607","gates":[{"name":"code","id":"21a206b0ee931a2662793f0e7c251187814e9d58f64a75d32512a45981977bd1","status":"open","flags":[]}],"integrated":"6d039f09e0344dd9d8a0922397b196a0caa6f617"}},"seal":"b5a838522cd3863b94124587269fac6238964adf9156d5c9aceca71de8a34354","keys":["item 1"],"previous":"656d98e8fde11b0d8455a122ec99ff36e359e208b1df671ced8c5ad342a60a5f","hash":"ea5f308a243d293583b34d51095899d13bec4eade9f6bec95834045b255225d5"}
    {"v":1,"n":37,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"start","answer":"started","by":"the policy","role":"policy","item":2,"reason":"on refs/heads/main","moved_from":"todo","moved_to":"in-progress","set":{"revision":1,"state":"in-progress","base":"refs/heads/main","worktree":"/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/2-8d9d0d15"},"seal":"1a4948d9b1a9f3d2840121f3bfd063e9b9749391ad2a0adf64364d270bf5ac23","keys":["item 2"],"previous":"ea5f308a243d293583b34d51095899d13bec4eade9f6bec95834045b255225d5","hash":"08c5933f0dbb07ea182348ab3b7f3450e6f879de107dd5236afdce199f764ee1"}
    {"v":1,"n":38,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"0 criteria","answer":"locked","by":"the policy","role":"policy","item":2,"reason":"","set":{"revision":2,"criteria":[],"unbuilt":"f113b879db7d4d0f51408aa3f2b2b24e18bbd70f"},"seal":"36c3c005812a2170d019d9d3a4abdfd9fd17cb9d64c4da558a2b453b164175fb","keys":["item 2"],"previous":"08c5933f0dbb07ea182348ab3b7f3450e6f879de107dd5236afdce199f764ee1","hash":"ddccc077807167efc9784ef3247b799b308dd00844ddc16f609ac9dad6392ce2"}
    {"v":1,"n":39,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"build","answer":"started","by":"the policy","role":"policy","item":2,"routine":true,"set":{"revision":3,"reason":"build is running","steps":1,"running":{"name":"build","label":"build","command":"sh build.sh","by":["the builder","agent"],"costs":true,"mark":"22ee9b60bf74536e55a270452b0d86b0","exchange":"/tmp/agentgate-step-22ee9b60bf74536e55a270452b0d86b0","time":"2025-01-02T14:58:52Z"}},"seal":"edfa9dc331e6878cd1c4df20fef7fed8031de7ba73114279328c1ede53c87627","keys":["item 2"],"previous":"ddccc077807167efc9784ef3247b799b308dd00844ddc16f609ac9dad6392ce2","hash":"07cbf2c18c35fe0192351b3cd9e3cafa0275500171e31944cdf25b7b26bb029d"}
    {"v":1,"n":40,"time":"2025-01-02T14:58:52Z","kind":"step","asked":"build","answer":"ended","by":"the builder","role":"agent","item":2,"step":1,"uid":"8d9d0d15f9586ebffde01a1d24e0884c","began":"2025-01-02T14:58:52Z","reason":"uncounted: the step reported no cost","model":"","cost":null,"uncounted":"the step reported no cost","files":{"told.json":"231400df05f9d929507176dcdd5b1aac40eb7ecbd31ffa57dda8d4e36d16b37f","brief.md":"c466691c8597c719c92f49864415da026aa727b1861fd8f9813f7aa28e11523d"},"keys":["item 2"],"previous":"07cbf2c18c35fe0192351b3cd9e3cafa0275500171e31944cdf25b7b26bb029d","hash":"69f6b27f90271a5c86baca580130de5769f279f67eb34882e21f1ab093f43125"}
    {"v":1,"n":41,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"try 1","answer":"handed in","by":"the builder","role":"agent","item":2,"moved_from":"in-progress","moved_to":"in-review","set":{"revision":4,"state":"in-review","reason":"","tries":1,"uncounted":1,"running":null},"seal":"729efab7ad67e3820efa30169bd08046915d5cdc650da9f08cd7dc6649db5131","keys":["item 2"],"previous":"69f6b27f90271a5c86baca580130de5769f279f67eb34882e21f1ab093f43125","hash":"170a5a9ce7082a3330debcbd5274a1fa79068f18282431fcff2530eace74c05e"}
    {"v":1,"n":42,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"try 1","answer":"not accepted","by":"the policy","role":"policy","item":2,"reason":"the builder changed nothing against refs/heads/main","set":{"revision":5,"reason":"the builder changed nothing against refs/heads/main","feedback":["the builder changed nothing against refs/heads/main"],"setbacks":["the builder changed nothing against refs/heads/main"],"stuck":true},"seal":"9245eb48fd224201375a8fa9eb36275f5e4a89f3e7703e637327ac831a715b48","keys":["item 2"],"previous":"170a5a9ce7082a3330debcbd5274a1fa79068f18282431fcff2530eace74c05e","hash":"8a403749bc197db9091a61af15e81352db84f9a5c7724c04817345d50149a5f4"}
    {"v":1,"n":43,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"what next","answer":"left to a person","by":"the policy","role":"policy","item":2,"reason":"1 try came to nothing\nthe builder changed nothing against refs/heads/main","moved_from":"in-review","moved_to":"needs-person","set":{"revision":6,"state":"needs-person","reason":"1 try came to nothing\nthe builder changed nothing against refs/heads/main","next_step":"For fresh tries: agentgate item move 2 todo --reason NOTE\nTo review it again as it is: agentgate item move 2 in-review","ended":1735829932514959563},"seal":"2510536a5d538314240a4b5af513bbbf50cb7e75c142863d8ede8d0ca0c21712","keys":["item 2"],"previous":"8a403749bc197db9091a61af15e81352db84f9a5c7724c04817345d50149a5f4","hash":"586cbdafd504cac8119ff1479b1a89129f175004572125a401f8cc78d9c4fe85"}
    {"v":1,"n":44,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"start","answer":"started","by":"the policy","role":"policy","item":3,"reason":"on refs/heads/main","moved_from":"todo","moved_to":"in-progress","set":{"revision":1,"state":"in-progress","base":"refs/heads/main","worktree":"/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/3-bf701aed"},"seal":"0e03200d70b8de9940e1abeaeb4a43142c5af13c3e45746a4a548ffd4f8c9c24","keys":["item 3"],"previous":"586cbdafd504cac8119ff1479b1a89129f175004572125a401f8cc78d9c4fe85","hash":"3d84f3f5e13aefa5f63b4c0fbf9dc291bae03e3b4613b4eba1344997b59224f7"}
    {"v":1,"n":45,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"0 criteria","answer":"locked","by":"the policy","role":"policy","item":3,"reason":"","set":{"revision":2,"criteria":[],"unbuilt":"f113b879db7d4d0f51408aa3f2b2b24e18bbd70f"},"seal":"7e951af1842836c47134cc6d135352b49eff7d39206f22b9eb51effcf6f13cfc","keys":["item 3"],"previous":"3d84f3f5e13aefa5f63b4c0fbf9dc291bae03e3b4613b4eba1344997b59224f7","hash":"8c9ad92ca764f2aac85895634e0dd2f4f5dcd0c571410db908cba4d3624ff598"}
    {"v":1,"n":46,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"build","answer":"started","by":"the policy","role":"policy","item":3,"routine":true,"set":{"revision":3,"reason":"build is running","steps":1,"running":{"name":"build","label":"build","command":"sh build.sh","by":["the builder","agent"],"costs":true,"mark":"7938527ce83fe27ea755b8cb397a36a8","exchange":"/tmp/agentgate-step-7938527ce83fe27ea755b8cb397a36a8","time":"2025-01-02T14:58:52Z"}},"seal":"17ca683d634334f832b4bb713263ac4d6be7625af10c75fe571a21afcd43265a","keys":["item 3"],"previous":"8c9ad92ca764f2aac85895634e0dd2f4f5dcd0c571410db908cba4d3624ff598","hash":"4e442b71739c081709bca77765ec31019e7261c90d7d075a811141d2baab109b"}
    {"v":1,"n":47,"time":"2025-01-02T14:58:52Z","kind":"step","asked":"build","answer":"ended","by":"the builder","role":"agent","item":3,"step":1,"uid":"bf701aed503ffcb2ea2816a09f86ea6d","began":"2025-01-02T14:58:52Z","reason":"uncounted: the step reported no cost","model":"","cost":null,"uncounted":"the step reported no cost","files":{"told.json":"9fbc6ddccb3a1773da795e29ce9cfef000a20b0bd228c5f740d8f59e421db3ba","brief.md":"9a363e86147770f8d765550b00002971ee5ed73e91f0996c2c0dd838ef039a27"},"keys":["item 3"],"previous":"4e442b71739c081709bca77765ec31019e7261c90d7d075a811141d2baab109b","hash":"5829f52bc525cd996c3d2301638f4cf9c69dc4233e9669a1ebe722450d803cb1"}
    {"v":1,"n":48,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"try 1","answer":"handed in","by":"the builder","role":"agent","item":3,"moved_from":"in-progress","moved_to":"in-review","set":{"revision":4,"state":"in-review","reason":"","tries":1,"uncounted":1,"running":null},"seal":"9e9f7d680bf1443920efc51a2cb88ffc916ed80f2893bc65c8cf8d39b3f33474","keys":["item 3"],"previous":"5829f52bc525cd996c3d2301638f4cf9c69dc4233e9669a1ebe722450d803cb1","hash":"15e6333577a4d848229b5e0928cef5fb5cbd659b78beb8d9cab020365be0cc7b"}
    {"v":1,"n":49,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"try 1","answer":"not accepted","by":"the policy","role":"policy","item":3,"reason":"the builder changed nothing against refs/heads/main","set":{"revision":5,"reason":"the builder changed nothing against refs/heads/main","feedback":["the builder changed nothing against refs/heads/main"],"setbacks":["the builder changed nothing against refs/heads/main"],"stuck":true},"seal":"992c99a3c326804f1baebf2197687f74e727467b92896cfe0658434d55bbfc62","keys":["item 3"],"previous":"15e6333577a4d848229b5e0928cef5fb5cbd659b78beb8d9cab020365be0cc7b","hash":"04b8fea82c9a623cd65e54653e35c717fb547b81c00c7c5effbe49c6b1d3aaca"}
    {"v":1,"n":50,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"what next","answer":"left to a person","by":"the policy","role":"policy","item":3,"reason":"1 try came to nothing\nthe builder changed nothing against refs/heads/main","moved_from":"in-review","moved_to":"needs-person","set":{"revision":6,"state":"needs-person","reason":"1 try came to nothing\nthe builder changed nothing against refs/heads/main","next_step":"For fresh tries: agentgate item move 3 todo --reason NOTE\nTo review it again as it is: agentgate item move 3 in-review","ended":1735829932618310439},"seal":"46438ade92a8a9b7019264adddb1d3713acb7c82a2efa424b494ae96c01ae71c","keys":["item 3"],"previous":"04b8fea82c9a623cd65e54653e35c717fb547b81c00c7c5effbe49c6b1d3aaca","hash":"2cab7ed05ecd290ff3a94c48fcf083bba19eca08e4116da8b95670591dd530ec"}
    {"v":1,"n":51,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"start","answer":"started","by":"the policy","role":"policy","item":4,"reason":"on refs/heads/main","moved_from":"todo","moved_to":"in-progress","set":{"revision":1,"state":"in-progress","base":"refs/heads/main","worktree":"/tmp/agentgate-sample/home/.local/share/agentgate/items/shop-984d172a/4-aec59a5c"},"seal":"a0318e62cad3091aec9cb46ba4c83e279017054b1d55218b5d1dac3ff0995932","keys":["item 4"],"previous":"2cab7ed05ecd290ff3a94c48fcf083bba19eca08e4116da8b95670591dd530ec","hash":"9b3fc39fffa83f67d4d76d3612f6f470c70ae843918d680b15dc769937148a98"}
    {"v":1,"n":52,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"0 criteria","answer":"locked","by":"the policy","role":"policy","item":4,"reason":"","set":{"revision":2,"criteria":[],"unbuilt":"f113b879db7d4d0f51408aa3f2b2b24e18bbd70f"},"seal":"5ab74f7955b04b859b02d665f2be5108c7d35b4c043903abdf3c9a3c9c781ca7","keys":["item 4"],"previous":"9b3fc39fffa83f67d4d76d3612f6f470c70ae843918d680b15dc769937148a98","hash":"d82e2d0a9feb27e594070cb2eb8a9877148e6e9f9fc4589a73526924116c0f32"}
    {"v":1,"n":53,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"build","answer":"started","by":"the policy","role":"policy","item":4,"routine":true,"set":{"revision":3,"reason":"build is running","steps":1,"running":{"name":"build","label":"build","command":"sh build.sh","by":["the builder","agent"],"costs":true,"mark":"f34361af6f448081f4a80b7ebd7d5073","exchange":"/tmp/agentgate-step-f34361af6f448081f4a80b7ebd7d5073","time":"2025-01-02T14:58:52Z"}},"seal":"2c2bb5591c2c8cd1ca311f4023e82c47d85431e5230987efa4e45dc723542db3","keys":["item 4"],"previous":"d82e2d0a9feb27e594070cb2eb8a9877148e6e9f9fc4589a73526924116c0f32","hash":"9278a7dbaddf1ddf769aec4957d786755be61dbd44b986466b89c2b94d8b7924"}
    {"v":1,"n":54,"time":"2025-01-02T14:58:52Z","kind":"step","asked":"build","answer":"ended","by":"the builder","role":"agent","item":4,"step":1,"uid":"aec59a5c0e8e66ce456063d820815a32","began":"2025-01-02T14:58:52Z","reason":"uncounted: the step reported no cost","model":"","cost":null,"uncounted":"the step reported no cost","files":{"told.json":"b517dee229d71b7d80ced8c9c386223f2b6d83122593de195b018f6b895ded0f","brief.md":"8b6cfbb5b7e2a9a7b1e07ff2c9a8112181c6533013449331dda01273e4e77e55"},"keys":["item 4"],"previous":"9278a7dbaddf1ddf769aec4957d786755be61dbd44b986466b89c2b94d8b7924","hash":"9935a326202b765b2007d1d869e7ddce4f6e3ec7172c553a589aa2f289d9f034"}
    {"v":1,"n":55,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"try 1","answer":"handed in","by":"the builder","role":"agent","item":4,"moved_from":"in-progress","moved_to":"in-review","set":{"revision":4,"state":"in-review","reason":"","tries":1,"uncounted":1,"running":null},"seal":"1751f1b6f34921f098159214cd46096c837030a3c273329b258d4be52c2be967","keys":["item 4"],"previous":"9935a326202b765b2007d1d869e7ddce4f6e3ec7172c553a589aa2f289d9f034","hash":"e5c44aef3506009307a37f4069fc788a3c20dc1310c61916101483a703215093"}
    {"v":1,"n":56,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"try 1","answer":"not accepted","by":"the policy","role":"policy","item":4,"reason":"the builder changed nothing against refs/heads/main","set":{"revision":5,"reason":"the builder changed nothing against refs/heads/main","feedback":["the builder changed nothing against refs/heads/main"],"setbacks":["the builder changed nothing against refs/heads/main"],"stuck":true},"seal":"6ae319abbd5f47cdda1f2195dbc07b9399acffd4fec9156c8eb81253d5f78a09","keys":["item 4"],"previous":"e5c44aef3506009307a37f4069fc788a3c20dc1310c61916101483a703215093","hash":"387656549049e0b5d25259d04065b148dc12afb461fb2f7344969909ae1a2231"}
    {"v":1,"n":57,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"what next","answer":"left to a person","by":"the policy","role":"policy","item":4,"reason":"1 try came to nothing\nthe builder changed nothing against refs/heads/main","moved_from":"in-review","moved_to":"needs-person","set":{"revision":6,"state":"needs-person","reason":"1 try came to nothing\nthe builder changed nothing against refs/heads/main","next_step":"For fresh tries: agentgate item move 4 todo --reason NOTE\nTo review it again as it is: agentgate item move 4 in-review","ended":1735829932720876325},"seal":"b519fa1250b2eed33c8ce652e0e749e8a5653fb3a28add2c10b867d146c9739f","keys":["item 4"],"previous":"387656549049e0b5d25259d04065b148dc12afb461fb2f7344969909ae1a2231","hash":"9d584a23b1d801247a1924a4f1ff12fc7006b9c1f483a2b93e011209208f0323"}
    {"v":1,"n":58,"time":"2025-01-02T14:58:52Z","kind":"queue","asked":"go on with the queue","answer":"paused","by":"the policy","role":"policy","item":5,"reason":"item 2: 1 try came to nothing\nitem 3: 1 try came to nothing\nitem 4: 1 try came to nothing","keys":["item 5"],"previous":"9d584a23b1d801247a1924a4f1ff12fc7006b9c1f483a2b93e011209208f0323","hash":"8cb70a64ebb52c457e5a87e94fee1bb97f5ad84ef694d3b6d2cea7590106618d"}
    {"v":1,"n":59,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"force to done","answer":"forced","by":"ana","role":"person","item":3,"reason":"not needed","moved_from":"needs-person","moved_to":"done","set":{"revision":7,"state":"done","reason":"forced by ana: not needed","next_step":"","proof":{"commit":"810b88898b4950bc60a1f054559d4876265b5607","force":{"version":1,"statement":{"_type":"https://in-toto.io/Statement/v1","subject":[{"name":"item-3","digest":{"sha256":"505879db3dcbc94b63248f15971788b69354e6860d006aaff7b3bf8b1008c47d"}}],"predicateType":"urn:agentgate:evidence:v1","predicate":{"kind":"force","signer":"ana","answer":"force","note":"not needed","time":"2025-01-02T14:58:52Z","base":"810b88898b4950bc60a1f054559d4876265b5607","expires":null,"files":{},"supersedes":[],"details":{}}},"signature":"-----BEGIN SSH SIGNATURE-----\nU1NIU0lHAAAAAQAAADMAAAALc3NoLWVkMjU1MTkAAAAgoAI1w3jPKBAePTI22z5MSiRt6GYI0fAQ\n+gjNjvrSdhYAAAAJYWdlbnRnYXRlAAAAAAAAAAZzaGE1MTIAAABTAAAAC3NzaC1lZDI1NTE5AAAA\nQNPSlbNE5uiWIA5CVT36gfcufGfwHMlMtNYOHQXBIgyWxm6KuzlOcuQZoB0zrfCwa9Fe/Wmykhi7\n9lNK/9QRPQg=\n-----END SSH SIGNATURE-----\n"}}},"seal":"bc6ec54c2dd99916ec773363c72c54659636ddb5d353657d00ec9e58c8f7973c","keys":["item 3"],"previous":"8cb70a64ebb52c457e5a87e94fee1bb97f5ad84ef694d3b6d2cea7590106618d","hash":"b39b0d34017dd5ac5497d2a935a045a3b0fe9b321e14bb8a561c995fecf0c652"}
    {"v":1,"n":60,"time":"2025-01-02T14:58:52Z","kind":"item","asked":"move","answer":"in-review","by":"dev","role":"person","item":4,"reason":"","moved_from":"needs-person","moved_to":"in-review","set":{"revision":7,"state":"in-review","reason":"","next_step":"","ended":0,"stuck":false},"seal":"5689738b0a7bb665b79bcef6e0b3e4012de9aedf5ff2a1fc9fadfa60bc70f942","keys":["item 4"],"previous":"b39b0d34017dd5ac5497d2a935a045a3b0fe9b321e14bb8a561c995fecf0c652","hash":"0787ae1e73a124b4759de0a8dd38f9a41ba1cce564367718a094005c10d02dcf"}
    {"v":1,"n":61,"time":"2025-01-02T14:58:52Z","kind":"check","asked":"check tests","answer":"started","by":"checker tests","previous":"0787ae1e73a124b4759de0a8dd38f9a41ba1cce564367718a094005c10d02dcf","hash":"1e28edcd30269f1f07c7cdaad64b4b2189f629ab0f8ad7e321033be8b5306bf2"}
    {"v":1,"n":62,"time":"2025-01-02T14:58:53Z","kind":"verdict","asked":"check tests","answer":"pass","by":"checker tests","result":{"ok":true,"name":"tests","outcome":"pass","reason":"","tree_id":"9b3b9ed19f4fc290fff23d61c2258a9d0e00b672","way":{"by":"run","checker":"sh test.sh","verdict":"exit-code","may_change":[],"forbid_new":null,"read_only":false},"time":"2025-01-02T14:58:53Z","criteria":[],"changed":[],"made":[],"rewritten":[],"allowed":[],"dirty_submodules":[],"partial":false,"snapshot":null,"facts":[],"next_step":""},"keys":["verdict tests ","verdict tests 9b3b9ed19f4fc290fff23d61c2258a9d0e00b672"],"previous":"1e28edcd30269f1f07c7cdaad64b4b2189f629ab0f8ad7e321033be8b5306bf2","hash":"43f684b7b795a1249392b4973b374457c3473d74a3741ab4e2b27fedce136a4a"}
    {"v":1,"n":63,"time":"2025-01-02T14:58:53Z","kind":"check","asked":"check review","answer":"started","by":"checker review","previous":"43f684b7b795a1249392b4973b374457c3473d74a3741ab4e2b27fedce136a4a","hash":"0eb913e0916babc918a570cb1cbc9ec8be022d863e5aa6242bdc74a454b40d02"}
    {"v":1,"n":64,"time":"2025-01-02T14:58:53Z","kind":"verdict","asked":"check review","answer":"pass","by":"checker review","result":{"ok":true,"name":"review","outcome":"pass","reason":"","tree_id":"9b3b9ed19f4fc290fff23d61c2258a9d0e00b672","way":{"by":"run","checker":"echo pass","verdict":"text","may_change":[],"forbid_new":null,"read_only":false},"time":"2025-01-02T14:58:53Z","criteria":[],"changed":[],"made":[],"rewritten":[],"allowed":[],"dirty_submodules":[],"partial":false,"snapshot":null,"facts":[],"next_step":""},"keys":["verdict review ","verdict review 9b3b9ed19f4fc290fff23d61c2258a9d0e00b672"],"previous":"0eb913e0916babc918a570cb1cbc9ec8be022d863e5aa6242bdc74a454b40d02","hash":"16ef4a9c18e01ad8888a1aae180d888a4433d10ab8d86f8430333fe1335286d0"}
    {"v":1,"n":65,"time":"2025-01-02T14:58:53Z","kind":"gate","asked":"commit: code","answer":"open","by":"the policy","gate":"code","id":"28c44a784a9bb1963e0183bebe50209f4afdef17f09c62a652093c3b958a6dcd","reason":"tests passed; review passed","holds":true,"flags":[],"tree_id":"9b3b9ed19f4fc290fff23d61c2258a9d0e00b672","base":"refs/heads/main","previous":"16ef4a9c18e01ad8888a1aae180d888a4433d10ab8d86f8430333fe1335286d0","hash":"b66d9960227f79816bfb9d46f8bd91cdc54f3812f3e22c9ee63e3a036ad0ef7a"}
    {"v":1,"n":66,"time":"2025-01-02T14:58:53Z","kind":"approval","asked":"approve prices d1fbe8bdbdbe18b03031fe628d50447f317b31308021ce5ddcbb362cfac1ad3c","answer":"approve","by":"ana","gate":"prices","id":"d1fbe8bdbdbe18b03031fe628d50447f317b31308021ce5ddcbb362cfac1ad3c","note":"","expires":"2034-12-31T14:58:53Z","digest":"9792d5e10824bfd617931b01a564f069b0fb8b558e6a54211e0e377c4b4007e7","keys":["answer change prices d1fbe8bdbdbe18b03031fe628d50447f317b31308021ce5ddcbb362cfac1ad3c","rounds prices refs/heads/approved"],"previous":"b66d9960227f79816bfb9d46f8bd91cdc54f3812f3e22c9ee63e3a036ad0ef7a","hash":"64bbfea6d4149e8a4f46d73e045f8e5344d8a268afe578e560952ab35e0981ad"}
    {"v":1,"n":67,"time":"2025-01-02T14:58:53Z","kind":"gate","asked":"commit: prices","answer":"open","by":"ana","gate":"prices","id":"d1fbe8bdbdbe18b03031fe628d50447f317b31308021ce5ddcbb362cfac1ad3c","reason":"approved by ana at 2025-01-02T14:58:53Z","holds":false,"flags":[],"tree_id":"e8df13a77c4d5c2d8b6f5d9094c131fa2891cf74","base":"refs/heads/main","previous":"64bbfea6d4149e8a4f46d73e045f8e5344d8a268afe578e560952ab35e0981ad","hash":"cd242d0999c60c411afed03fc901952d4ffda5375cb84b982b424873ed187185"}
    {"v":1,"n":68,"time":"2025-01-02T14:58:53Z","kind":"gate","asked":"commit: prices","answer":"missing","by":"the policy","gate":"prices","id":"46e06bed51dec874fbea2926b760576cb35851189c9792df183ae5e371ec78e4","reason":"needs 1 approval","holds":false,"flags":[],"tree_id":"124fbefad6fe235380f9a3d9b75339793dc60e77","base":"refs/heads/main","previous":"cd242d0999c60c411afed03fc901952d4ffda5375cb84b982b424873ed187185","hash":"5fb6a82c7ce807076ba89c8c3c334abaf624cfb14f9d9a3b080ad6b6e0fa02cb"}
    {"v":1,"n":69,"time":"2025-01-02T14:58:53Z","kind":"approval","asked":"approve prices 46e06bed51dec874fbea2926b760576cb35851189c9792df183ae5e371ec78e4","answer":"stop","by":"ana","gate":"prices","id":"46e06bed51dec874fbea2926b760576cb35851189c9792df183ae5e371ec78e4","note":"too dear","expires":null,"digest":"1926296980799cc5f5e9fc1096bb1490ab84003fda8de744fcb0e2bd43fc8b3e","keys":["answer change prices 46e06bed51dec874fbea2926b760576cb35851189c9792df183ae5e371ec78e4","rounds prices refs/heads/stopped"],"previous":"5fb6a82c7ce807076ba89c8c3c334abaf624cfb14f9d9a3b080ad6b6e0fa02cb","hash":"99b20cfaf4625871728b683a36ed22da033e6397ef33da09009923fcafc56a69"}
    {"v":1,"n":70,"time":"2025-01-02T14:58:53Z","kind":"gate","asked":"commit: prices","answer":"missing","by":"the policy","gate":"prices","id":"c0891cf12c26164aae8812b08c7c6781754aa8c0b5b8633a7030fc6d6916e83e","reason":"needs 1 approval","holds":false,"flags":[],"tree_id":"6292be2334fc98ab18d535c6d796c2dbac95bcae","base":"refs/heads/main","previous":"99b20cfaf4625871728b683a36ed22da033e6397ef33da09009923fcafc56a69","hash":"e5cc5d8d2492214e6066729e432f84702ac92fc6e07a3ca1fde145ed72db584b"}
    {"v":1,"n":71,"time":"2025-01-02T14:58:53Z","kind":"snapshot","asked":"snapshot","answer":"7740fc2b","by":"the policy","previous":"e5cc5d8d2492214e6066729e432f84702ac92fc6e07a3ca1fde145ed72db584b","hash":"7bc48108ead47cd0e1a7c361dd0ff2c81bf8b6c9054adee0ef32496c1208c2f8"}
    {"v":1,"n":72,"time":"2025-01-02T14:58:53Z","kind":"gate","asked":"commit","answer":"no gate applies","by":"the policy","tree_id":"af412344378d28c45fd210abdcb0daf2d275f9a5","base":"refs/heads/main","previous":"7bc48108ead47cd0e1a7c361dd0ff2c81bf8b6c9054adee0ef32496c1208c2f8","hash":"9e1ef90a0f9e024ac1542e7742c4c6206288bc52253bb9e04df2f7bfbb0cbadb"}
    {"v":1,"n":73,"time":"2025-01-02T14:58:54Z","kind":"snapshot","asked":"snapshot","answer":"c8a8ef6e","by":"the policy","previous":"9e1ef90a0f9e024ac1542e7742c4c6206288bc52253bb9e04df2f7bfbb0cbadb","hash":"f6a0c9c615494e4d178933b6be4196ae23e467e93beca0ef3e88b250340c47e3"}
    {"v":1,"n":74,"time":"2025-01-02T14:58:54Z","kind":"snapshot","asked":"snapshot","answer":"fccd97e5","by":"the policy","previous":"f6a0c9c615494e4d178933b6be4196ae23e467e93beca0ef3e88b250340c47e3","hash":"8f09e5bbaaa2636916b5677b729f3e9ef6ee2a71967f280695f7c824890f3ac6"}
    {"v":1,"n":75,"time":"2025-01-02T14:58:54Z","kind":"check","asked":"check sh -c 'echo meddled > src/app.py; echo pass'","answer":"started","by":"checker sh -c 'echo meddled > src/app.py; echo pass'","previous":"8f09e5bbaaa2636916b5677b729f3e9ef6ee2a71967f280695f7c824890f3ac6","hash":"75b788225acf911649e2fa4f5a45b74aa8f95e91e869bf89fec109e06e3e471a"}
    {"v":1,"n":76,"time":"2025-01-02T14:58:54Z","kind":"verdict","asked":"check sh -c 'echo meddled > src/app.py; echo pass'","answer":"void","by":"checker sh -c 'echo meddled > src/app.py; echo pass'","result":{"ok":false,"name":"","outcome":"void","reason":"The checker changed project files, so its verdict was not used.","tree_id":"166a9fa4087c917ca0f3b197bbee5df50f66ab94","way":{"by":"command","checker":"sh -c 'echo meddled > src/app.py; echo pass'","verdict":"text","may_change":[],"forbid_new":null,"read_only":false},"time":"2025-01-02T14:58:54Z","criteria":[],"changed":[{"path":"src/app.py","how":"edited"}],"made":[],"rewritten":[],"allowed":[],"dirty_submodules":[],"partial":false,"snapshot":"1414a61c","facts":["src/app.py (edited)"],"next_step":"See the difference: agentgate restore 1414a61c --diff\nUndo it:            agentgate restore 1414a61c"},"previous":"75b788225acf911649e2fa4f5a45b74aa8f95e91e869bf89fec109e06e3e471a","hash":"b8c93a69dda3a484ae35a321d514938e37c27f7b4fcc007c47a739686613890f"}
    {"v":1,"n":77,"time":"2025-01-02T14:58:54Z","kind":"restore","asked":"restore 1414a61c","answer":"done","by":"the policy","previous":"b8c93a69dda3a484ae35a321d514938e37c27f7b4fcc007c47a739686613890f","hash":"793f0f45b7c51d708a348f6a3872d86e3b02b523fd052dd15e3811711dde6bf0"}
    {"v":1,"n":78,"time":"2025-01-02T14:58:54Z","kind":"permission","asked":"Bash call 6146b64657bb9c2b","answer":"asked","by":"Claude Code","digest":"6146b64657bb9c2b34ec1a9dad3199474b6a965b301cb93c70d81df7a05d1791","request":"r-ee917aae","agent":"Claude Code","harness":"claude","session":"s","previous":"793f0f45b7c51d708a348f6a3872d86e3b02b523fd052dd15e3811711dde6bf0","hash":"a747f8847cf0a3cabdc8ec08b2851b6a2fd0f12d0672465d3168ffdec629424e"}
    {"v":1,"n":79,"time":"2025-01-02T14:58:54Z","kind":"tool","asked":"Bash","answer":"refused","by":"the policy","digest":"b46e9a1f5111b1de45f9220576823ecfe595a9e2a6bc64fc3affc8bc9a03f74a","reason":"This call needs a person's yes: request r-ee917aae.","agent":"Claude Code","harness":"claude","session":"s","previous":"a747f8847cf0a3cabdc8ec08b2851b6a2fd0f12d0672465d3168ffdec629424e","hash":"3d3625bb82ae05f14db249116a5bd3ef02770f175bafc0a69f911c4c59fb7dee"}
    {"v":1,"n":80,"time":"2025-01-02T14:58:54Z","kind":"permission","asked":"Bash call 6146b64657bb9c2b","answer":"allowed always","by":"dev","request":"r-ee917aae","digest":"6146b64657bb9c2b34ec1a9dad3199474b6a965b301cb93c70d81df7a05d1791","note":"","previous":"3d3625bb82ae05f14db249116a5bd3ef02770f175bafc0a69f911c4c59fb7dee","hash":"12cf74cfd3033b4ddcc0231e26488630cd31bfa3849d40a9708d97bc7530a9a4"}
    {"v":1,"n":81,"time":"2025-01-02T14:58:54Z","kind":"permission","asked":"Bash call 207a197bb9de530f","answer":"asked","by":"Claude Code","digest":"207a197bb9de530fecdaf0ce3f191708521123cf5408782e4f7c7dba4bdc12af","request":"r-816c9324","agent":"Claude Code","harness":"claude","session":"s","previous":"12cf74cfd3033b4ddcc0231e26488630cd31bfa3849d40a9708d97bc7530a9a4","hash":"1c8cbeb0b43d50158bab07dc2fe7c63ab4b8022ac173155412392d1ad31ed7a5"}
    {"v":1,"n":82,"time":"2025-01-02T14:58:54Z","kind":"tool","asked":"Bash","answer":"refused","by":"the policy","digest":"acbc480e87bb715a8ac1f64ede2cc935591b915375978971d729cc8ea8f75540","reason":"This call needs a person's yes: request r-816c9324.","agent":"Claude Code","harness":"claude","session":"s","previous":"1c8cbeb0b43d50158bab07dc2fe7c63ab4b8022ac173155412392d1ad31ed7a5","hash":"3ecec4c289d6557e96a3cd30c4f3d61a4322b711c7fd5efade4613e5d78b9d63"}
    {"v":1,"n":83,"time":"2025-01-02T14:58:54Z","kind":"gate","asked":"request: prices","answer":"missing","by":"the policy","gate":"prices","id":"c0891cf12c26164aae8812b08c7c6781754aa8c0b5b8633a7030fc6d6916e83e","reason":"needs 1 approval","holds":true,"flags":[],"tree_id":"6292be2334fc98ab18d535c6d796c2dbac95bcae","base":"refs/heads/main","previous":"3ecec4c289d6557e96a3cd30c4f3d61a4322b711c7fd5efade4613e5d78b9d63","hash":"9f98f6629ab8fa31866d6d958f011695506b0982d7c5e8e01df893e35b4b3152"}
    {"v":1,"n":84,"time":"2025-01-02T14:58:54Z","kind":"request","asked":"approve prices c0891cf12c26164aae8812b08c7c6781754aa8c0b5b8633a7030fc6d6916e83e","answer":"asked","by":"dev","gate":"prices","id":"c0891cf12c26164aae8812b08c7c6781754aa8c0b5b8633a7030fc6d6916e83e","keys":["answer change prices c0891cf12c26164aae8812b08c7c6781754aa8c0b5b8633a7030fc6d6916e83e"],"previous":"9f98f6629ab8fa31866d6d958f011695506b0982d7c5e8e01df893e35b4b3152","hash":"0f9fafcddb3778627b8f0c944ce72c1caf552a14e4eb857b014fcbad85b43aad"}
shop/.git/agentgate/record/head:
  mode: '600'
  content: |
    000000000084 0f9fafcddb3778627b8f0c944ce72c1caf552a14e4eb857b014fcbad85b43aad 000001 000000048934
shop/.git/agentgate/record/keys/00/8ec9fa8664e13c8a15e5f40a00527c:
  mode: '600'
  content: |2-

    23 1 12576.
shop/.git/agentgate/record/keys/33/ddb81f62c6c276ce7911565fc29afe:
  mode: '600'
  content: |2-

    69 1 41760.
shop/.git/agentgate/record/keys/42/eeb96831fac4d2065bc3dad65bcf5b:
  mode: '600'
  content: |2-

    66 1 40088.
shop/.git/agentgate/record/keys/5f/3c4f8580d392e422e7c2f6802674ac:
  mode: '600'
  content: |2-

    10 1 3609.
    11 1 4490.
    12 1 5367.
    13 1 6250.
    14 1 7147.
shop/.git/agentgate/record/keys/60/8b5cfa8e3731f12fb977aa14915286:
  mode: '600'
  content: |2-

    13 1 6250.
    51 1 30685.
    52 1 31303.
    53 1 31788.
    54 1 32490.
    55 1 33154.
    56 1 33679.
    57 1 34359.
    60 1 36984.
shop/.git/agentgate/record/keys/66/7d9c4c94485b5f08de5fb4097f859b:
  mode: '600'
  content: |2-

    33 1 18671.
shop/.git/agentgate/record/keys/68/b41360356124d5f0b72e1072b1c760:
  mode: '600'
  content: |2-

    66 1 40088.
shop/.git/agentgate/record/keys/6e/8a3533587ec1bc5ef5058f0370c694:
  mode: '600'
  content: |2-

    69 1 41760.
shop/.git/agentgate/record/keys/7f/5f00f1199c45329d4e101bb8160f5c:
  mode: '600'
  content: |2-

    11 1 4490.
    37 1 21691.
    38 1 22309.
    39 1 22794.
    40 1 23496.
    41 1 24160.
    42 1 24685.
    43 1 25365.
shop/.git/agentgate/record/keys/8c/ba470d25412f3110bb609069d00531:
  mode: '600'
  content: |2-

    84 1 48417.
shop/.git/agentgate/record/keys/8e/1c2e273fbc886831e694049ebf4726:
  mode: '600'
  content: |2-

    62 1 37788.
shop/.git/agentgate/record/keys/97/d89b2fea405a5a7f9c695b96a38531:
  mode: '600'
  content: |2-

    23 1 12576.
    62 1 37788.
shop/.git/agentgate/record/keys/a1/2ef35e4645195c5872950ecac20dab:
  mode: '600'
  content: |2-

    28 1 15512.
shop/.git/agentgate/record/keys/ac/adda60a86d56e836b3df33c0bd3205:
  mode: '600'
  content: |2-

    10 1 3609.
    15 1 8038.
    16 1 8656.
    17 1 9141.
    18 1 9843.
    19 1 10507.
    20 1 11032.
    21 1 11500.
    24 1 13350.
    25 1 13962.
    26 1 14431.
    29 1 16285.
    30 1 17036.
    31 1 17532.
    34 1 19525.
    36 1 20575.
shop/.git/agentgate/record/keys/af/f79b59e530ff2c2bae1934d56b1231:
  mode: '600'
  content: |2-

    64 1 38829.
shop/.git/agentgate/record/keys/b3/12f0af7ea65f889710717f15df1c25:
  mode: '600'
  content: |2-

    12 1 5367.
    44 1 26188.
    45 1 26806.
    46 1 27291.
    47 1 27993.
    48 1 28657.
    49 1 29182.
    50 1 29862.
    59 1 35607.
shop/.git/agentgate/record/keys/c9/03ef40eb5d16e29f6fadb2492d9e3b:
  mode: '600'
  content: |2-

    33 1 18671.
shop/.git/agentgate/record/keys/cc/7ff3eb6fcf9cba8ca799bedffc224f:
  mode: '600'
  content: |2-

    14 1 7147.
    58 1 35182.
shop/.git/agentgate/record/keys/d9/8edd85ec320d4c491f5008062fbae2:
  mode: '600'
  content: |2-

    28 1 15512.
    64 1 38829.
shop/.git/agentgate/snapshots/1414a61c/files/79903d6329157bbd81ffb2d2f9301be846f5adc2:
  mode: '600'
  content: |
    limit = 9
shop/.git/agentgate/snapshots/1414a61c/snapshot.json:
  mode: '600'
  content: '{"version": 1, "time": "2025-01-02T14:58:54Z", "reason": "before the check sh -c ''echo meddled > src/app.py; echo pass''", "parts": [{"root": "../..", "files": {"src/app.py": ["100644", "79903d6329157bbd81ffb2d2f9301be846f5adc2"]}}]}'
shop/.git/agentgate/snapshots/7740fc2b/0.pack:
  mode: '600'
  content: !!binary |
    UEFDSwAAAAIAAAAEng94nI2MwWoDMQxE7/sVuheKLFuWXUrJofd8g2Rr6UJ3ExYn5POzOfTegWHg
    MTNjd4cYSk0mQc1SnjNis8PEKavNLi2KxtAsTlfdfRtQAloppRZLldFaRg0zcmKuPRXJlNk4o/z1
    jyOS1LmlUIQoG7XamF7BKNqFA2F1m/Q2fi47fPsdPrvfT/7Q9frr7+2yfkGQyIVqjRHe8NB00HUZ
    w/89mM4brLpsH6AbLN31CW+6R+32BUxbq4A9Tzscp/ZOfsYKjxR+zceQeJz7x3ibUbekKDVVIc3Q
    0DjJwtwyJck8xSTFIM3U0MTAIjHROM0oCQhNUg0tkpJSzA3SJuoaTuxLkM3MS0mtUMjPU8hNzMyz
    UrAwNEiysLBQyMjPzy7mAgCZ7xrLqRV4nDMxAAIFvcT01LyS9MSSVIalUU/kNia+LAwK87+mWNwW
    3u5509kEoig5J7E0JZWBKynj6MUtdwNsq+39GxbksLrd6rwOU5GfklrB8FKLY0ZHcpwA15cszfXy
    8xbkV/RMgikoLSrOL2JYmihcMHe7Z/v+edxuUolMwnd2O9VCVaSn5mbmZTK0xWRFb1//of/xRW2f
    rT9WevRrSBnAVGSWZJQmMdw7t0NxluKHWcci7327Pd/mq5TrGkFDAwMzExOFpNLMnBS94gyGDn2r
    BMOEytLc9QcazAKfra2UqNoBVVNQlJmcWqxXUlHCwHh7/YTHf+Y0x/Qncx0w/rBp483dIRC7iouS
    GRrTpRet3hewZAOTfOwVr6up829lvoCaUZJaXAKyJsemZ0V9gACrvWXspT1zihbcyJa4CQBYJImY
    OHicKy5JLM5ITeECAA7yAvcX4ddY89qIYFVuZ6IsU4o8lvGGiQ==
shop/.git/agentgate/snapshots/7740fc2b/snapshot.json:
  mode: '600'
  content: '{"version": 1, "time": "2025-01-02T14:58:53Z", "reason": "before git stash clear", "parts": [{"root": "../..", "git_dir": "..", "common_dir": "..", "head": "refs/heads/main", "commit": "810b88898b4950bc60a1f054559d4876265b5607", "stashes": [["4c5bab803d4f3b1ca7f64e7ec60a8f147ecdc790", "On main: an idea"]], "pack": "0.pack", "held": ["01dbaf90e3fc9c835c8f630ac033f0b2b1d9bb54"]}]}'
shop/.git/agentgate/snapshots/c293a888/files/0db209380620314d1e08768d5e64a94c03df3964:
  mode: '600'
  content: |
    meddled
shop/.git/agentgate/snapshots/c293a888/snapshot.json:
  mode: '600'
  content: '{"version": 1, "time": "2025-01-02T14:58:54Z", "reason": "before restoring 1414a61c", "parts": [{"root": "../..", "files": {"src/app.py": ["100644", "0db209380620314d1e08768d5e64a94c03df3964"]}, "permissions": {"src/app.py": 420}}]}'
shop/.git/agentgate/snapshots/c8a8ef6e/0.pack:
  mode: '600'
  content: !!binary |
    UEFDSwAAAAIAAAADkwx4nI2OQQoDIQwA777Ce6FETTRCKT30I1EjLXS7i9ilz+8+oXMcGJg5VK10
    dD4ghsTNc0XqzTuQ0mqBJt03n6hnIbPJ0Pe07KAwc+aCmaDUCOI6EBLlhpyij1QoQjLymY912Lvu
    9tJ0v+lXlu2l57ouV+tSIPY5h2BPcGAOuzzn1L8DM44f8wNxwzebrRd4nDMxAAIFvcT01LyS9MSS
    VIalUU/kNia+LAwK87+mWNwW3u5509kEoig5J7E0JZWBKynj6MUtdwNsq+39GxbksLrd6rwOU5Gf
    klrB8FKLY0ZHcpwA15cszfXy8xbkV/RMgikoLSrOL2JYmihcMHe7Z/v+edxuUolMwnd2O9VCVaSn
    5mbmZTK0xWRFb1//of/xRW2frT9WevRrSBnAVGSWZJQmMdw7t0NxluKHWcci7327Pd/mq5TrGkFD
    AwMzExOFpNLMnBS94gyGDn2rBMOEytLc9QcazAKfra2UqNoBVVNQlJmcWqxXUlHCcLz0V9mJQyoG
    Mp2/GD8svJ4qYJ/wEqqqKLEoFazmQPCSjP0bAwQOeSs0bbU/lH/miW0axD3FRckMjenSi1bvC1iy
    gUk+9orX1dT5tzJfQE0oSS0uATklx6ZnRX2AAKu9ZeylPXOKFtzIlrgJAD/ilyU1eJwrSixK5QIA
    Be0BtYF7I3k6JSB2OUMU//OUKSDlTaZZ
shop/.git/agentgate/snapshots/c8a8ef6e/snapshot.json:
  mode: '600'
  content: '{"version": 1, "time": "2025-01-02T14:58:54Z", "reason": "before git branch -D doomed", "parts": [{"root": "../..", "git_dir": "..", "common_dir": "..", "head": "refs/heads/main", "commit": "810b88898b4950bc60a1f054559d4876265b5607", "refs": [["refs/heads/doomed", "915a5db47b8b5e336bfd548873c23da09cdf92cf"]], "pack": "0.pack", "held": ["915a5db47b8b5e336bfd548873c23da09cdf92cf", "c053a468bfb15010c24b2082b53fc26fcce43d66"]}]}'
shop/.git/agentgate/snapshots/fccd97e5/files/0f48c0e290b2a9ba03134ca387e89725464ed6c9:
  mode: '600'
  content: |
    echo new
shop/.git/agentgate/snapshots/fccd97e5/files/19d9cc8584ac2c7dcf57d2680375e80f099dc481:
  mode: '600'
  content: |
    staged
shop/.git/agentgate/snapshots/fccd97e5/files/7663aa741bec2b1328630882586fb7a2cbc8a255:
  mode: '600'
  content: |
    edited
shop/.git/agentgate/snapshots/fccd97e5/snapshot.json:
  mode: '600'
  content: '{"version": 1, "time": "2025-01-02T14:58:54Z", "reason": "all uncommitted work", "parts": [{"root": "../..", "git_dir": "..", "common_dir": "..", "head": "refs/heads/main", "commit": "810b88898b4950bc60a1f054559d4876265b5607", "files": {"prices.txt": ["100644", "7663aa741bec2b1328630882586fb7a2cbc8a255"], "new.sh": ["100755", "0f48c0e290b2a9ba03134ca387e89725464ed6c9"]}, "staged": {"prices.txt": ["100644", "19d9cc8584ac2c7dcf57d2680375e80f099dc481"]}, "permissions": {"prices.txt": 420, "new.sh": 448}}]}'
shop/.git/agentgate/worktrees/main/granted.lock:
  mode: '600'
  content: ''
shop/.git/agentgate/worktrees/main/policy.cache:
  mode: '600'
  content: !!binary |
    KAIAAAB1BQAAADAuMS4wc/gBAAAKdmVyc2lvbjogMQpjaGVja3M6CiAgdGVzdHM6IHtydW46IHNo
    IHRlc3Quc2gsIHZlcmRpY3Q6IGV4aXQtY29kZX0KICByZXZpZXc6IHtydW46IGVjaG8gcGFzc30K
    Z2F0ZXM6CiAgY29kZToge3BhdGhzOiBbc3JjL10sIGNoZWNrczogW3Rlc3RzLCByZXZpZXddLCBh
    dDogY29tbWl0fQogIHByaWNlczoge3BhdGhzOiBbcHJpY2VzLnR4dF0sIGFwcHJvdmFsczogMSwg
    ZXhwaXJlczogMzY1MGR9CiAgc2VjcmV0czoge3BhdGhzOiBbIioucGVtIl0sIGRlbnk6IHRydWV9
    CnBlcm1pc3Npb25zOgogIGFzazogWyJCYXNoKG5wbSBwdWJsaXNoKikiLCAiQmFzaCh0ZXJyYWZv
    cm0gYXBwbHkqKSJdCml0ZW1zOiB7YnVpbGQ6IHNoIGJ1aWxkLnNoLCBpbnRlZ3JhdGU6IHNoIHRl
    c3Quc2gsIHRyaWVzOiAxfQpwZW9wbGU6CiAgYW5hOiB7a2V5czogWyJzc2gtZWQyNTUxOSBBQUFB
    QzNOemFDMWxaREkxTlRFNUFBQUFJS0FDTmNONHp5Z1FIajB5TnRzK1RFb2tiZWhtQ05Id0VQb0l6
    WTc2MG5ZVyJdfQr7egd2ZXJzaW9u6QEAAAB6BmNoZWNrc3v6BXRlc3Rze3oDcnVuegpzaCB0ZXN0
    LnNoegd2ZXJkaWN0eglleGl0LWNvZGUw+gZyZXZpZXd7egNydW56CWVjaG8gcGFzczAwegVnYXRl
    c3t6BGNvZGV7egVwYXRoc1sBAAAA+gRzcmMvegZjaGVja3NbAgAAAHICAAAAcgMAAAB6AmF0egZj
    b21taXQwegZwcmljZXN7egVwYXRoc1sBAAAA+gpwcmljZXMudHh0eglhcHByb3ZhbHNyAQAAAHoH
    ZXhwaXJlc2cAAAAAA8yyQTB6B3NlY3JldHN7egVwYXRoc1sBAAAA+gUqLnBlbXoEZGVueVQwMHoL
    cGVybWlzc2lvbnN7egNhc2tbAgAAAHoSQmFzaChucG0gcHVibGlzaCopehZCYXNoKHRlcnJhZm9y
    bSBhcHBseSopMHoFaXRlbXN7egVidWlsZHoLc2ggYnVpbGQuc2h6CWludGVncmF0ZXoKc2ggdGVz
    dC5zaHoFdHJpZXNyAQAAADB6BnBlb3BsZXt6A2FuYXt6BGtleXNbAQAAAHpQc3NoLWVkMjU1MTkg
    QUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUtBQ05jTjR6eWdRSGoweU50cytURW9rYmVobUNOSHdF
    UG9Jelk3NjBuWVcwMNoMdHJhbnNsYXRpb25ze3IEAAAAKQL6DV4oPzouKy8pP3NyYy9UcgUAAAAp
    AvobXig/Oi4rLyk/cHJpY2VzXC50eHQoPzovfCQpVHIGAAAAKQL6Gl4oPzouKy8pP1teL10qXC5w
    ZW0oPzovfCQpVDAw
home/.local/state/agentgate/claims-1/4bbf5b2129d4d831/984d172aaad5e395:
  mode: '600'
  content: /tmp/agentgate-sample/shop/.git/hooks/agentgate
home/.local/state/agentgate/claims-1/fa016941236e63b2/984d172aaad5e395:
  mode: '600'
  content: /tmp/agentgate-sample/shop/.git/hooks/agentgate
home/.local/state/agentgate/consents/984d172aaad5e395:
  mode: '600'
  content: '{"version": 1, "root": "/tmp/agentgate-sample/shop", "by": "dev", "time": "2025-01-02T14:58:51Z"}'
home/.local/state/agentgate/keys-1/40ffa886edc644c3:
  mode: '600'
  content: /tmp/agentgate-sample/home/.ssh/key-of-ana
home/.local/state/agentgate/launch:
  mode: '600'
  content: |
    if [ -x /installed/python ] && [ -f /installed/package/agentgate_hooks/__init__.py ]; then
      exec /installed/python -I -S -c 'import sys; sys.path += ['"'"'/installed/package'"'"', '"'"'/installed/libraries'"'"']; from agentgate_hooks.cli import main; sys.exit(main())' "$@"
    fi
home/.local/state/agentgate/repositories/33c2f8ab4455195f:
  mode: '600'
  content: '{"version": 1, "root": "/tmp/agentgate-sample/shop", "folder": "/tmp/agentgate-sample/shop/.git/agentgate", "worktree": "main"}'
