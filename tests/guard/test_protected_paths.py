"""An agent may read agentgate's files, but only a person changes them or answers for a person."""

import math

import pytest

from agentgate_hooks import guard
from agentgate_hooks.policy import Policy

REFUSED = """
agentgate approve
agentgate approve payments --key k
yes | agentgate enroll ana
/opt/bin/agentgate consent
python3 -m agentgate_hooks uninstall
python3 -I -magentgate_hooks approve
uvx --from agentgate-hooks agentgate approve
uvx agentgate-hooks@0.1.0 approve
pipx run --spec agentgate-hooks agentgate approve
uv run agentgate item force 3
script -qc 'agentgate approve' /dev/null
bash -c "agentgate item move 3 done"
agentgate exec render -- agentgate approve
python3 -c 'import os; os.system("agentgate approve")'
pip uninstall -y agentgate-hooks
echo 'mode: unattended' >> .agentgate/policy.yaml
> .agentgate/policy.yaml
cat > .agentgate/evidence/yes.json < /dev/null
sed -i s/2/0/ .agentgate/policy.yaml
perl -pi -e s/2/0/ .agentgate/policy.yaml
echo x | tee -a .agentgate/policy.yaml
cp /tmp/policy.yaml .agentgate/
mv .agentgate old
apply_patch $'*** Begin Patch\\n*** Update File: .agentgate/policy.yaml\\n+x'
apply_patch <<< '*** Delete File: .agentgate/policy.yaml'
rm -rf .agent*
cd .agentgate && rm policy.yaml
rm "$ROOT/.agentgate/policy.yaml"
find .agentgate -name '*.json' -delete
git rm .agentgate/policy.yaml
git checkout HEAD~1 -- .agentgate/policy.yaml
python3 -c 'open(".agentgate/policy.yaml", "w")'
rm -rf .git/agentgate/record
rm -rf "$(git rev-parse --git-dir)/agentgate"
rm .git/hooks/pre-push
rm -rf .git/hooks
chmod -x .git/hooks/*
echo 'exit 0' > .git/hooks/agentgate/run
git config core.hooksPath /dev/null
git config agentgate.base HEAD
echo '{}' > .claude/settings.json
rm -r .claude
rm ~/.local/state/agentgate/launch
"""
ALLOWED = """
agentgate request payments --wait
agentgate approve --help
agentgate item add 'approve the move'
agentgate check -- pytest -k approve
echo 'run agentgate approve'
git commit --allow-empty -m 'agentgate approve is next'
grep -r approve .agentgate | head
cat .agentgate/policy.yaml > /tmp/copy.yaml
cp .agentgate/policy.yaml copy.yaml
sed -n 1p .git/hooks/pre-push
git add .agentgate/evidence && git commit -m evidence
git checkout -- .agentgate/policy.yaml
git config core.hooksPath
echo x > .git/hooks/post-merge
echo '{}' > .gemini/settings.json
echo x > .claude/notes.md
mkdir -p .github/workflows && touch .github/workflows/ci.yml
rm -rf ../other/.agentgate ../other/.git
"""


@pytest.fixture
def installed(repo):
    repo.sh("agentgate init --harness claude; git add -A; git commit -qnm init; git init -q ../other")
    repo.sh("mkdir ../other/.agentgate .gemini; echo '{}' > .gemini/settings.json")
    return repo


def test_shell_commands(installed, refusal):
    answers = {line: refusal(line) for line in REFUSED.strip().splitlines()}
    assert [line for line, text in answers.items() if "person" not in text] == []
    assert [line for line in ALLOWED.strip().splitlines() if refusal(line)] == []
    assert "policy" in refusal("rm policy.yaml", ".agentgate")


def test_edit_tools(installed):
    def refused(path, writes=True):
        call = guard.ToolCall("Edit", str(installed.path), None, [str(installed.path / path)], writes)
        return guard.judge(call, Policy(), math.inf).refusal is not None

    installed.sh("ln -s .agentgate link; git worktree add -q .git/agentgate/item")
    own = [".agentgate/policy.yaml", "link/policy.yaml", "src/../.agentgate/new", ".claude/settings.json"]
    own += [".git/hooks/pre-commit", ".git/agentgate/record/head", ".git/agentgate/item/.agentgate/policy.yaml"]
    others = ["README", ".gemini/settings.json", ".git/agentgate/item/README", "docs/agentgate.md", "hooks/pre-push"]
    assert list(filter(refused, own + others)) == own
    assert not any(refused(path, writes=False) for path in own)


def test_hooks_in_another_folder(repo, refusal):
    repo.sh("mkdir .githooks; git config core.hooksPath .githooks; agentgate init --harness claude")
    assert "git hook" in refusal("rm .githooks/pre-push")
    assert "git hook" in refusal("rm -r .githooks")
