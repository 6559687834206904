#!/usr/bin/env bash
# Put agentgate and the few packages that `ci` needs in a new folder. Nothing is built, and no Python is changed.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
workspace=$(cd "${GITHUB_WORKSPACE:-.}" && pwd -P)
folder=$(mktemp -d "${RUNNER_TEMP:-/tmp}/agentgate.XXXXXX")
# Out of the workspace, whose .python-version could otherwise choose the interpreter.
cd "$folder"

probe='import importlib.util, sys
sys.exit(1) if sys.version_info < (3, 10) or not importlib.util.find_spec("pip") else print(sys.executable)'
python=
while IFS= read -r candidate; do
  case "$(cd "$(dirname "$candidate")" && pwd -P)/" in "$workspace"/*) continue ;; esac
  python=$("$candidate" -I -c "$probe" 2>/dev/null </dev/null) && break
done < <(type -ap python3 python python3.{14,13,12,11,10})
if [ -z "$python" ]; then
  echo "::error title=agentgate::This runner has no Python 3.10 or later with pip. Add actions/setup-python before this step."
  exit 2
fi

PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 PIP_ROOT_USER_ACTION=ignore "$python" -I -m pip install \
  --quiet --disable-pip-version-check --no-input --no-compile --no-deps --only-binary :all: \
  --require-hashes --requirement "$source/action/requirements.txt" --target packages
cp -R "$source/agentgate_hooks" packages/
cp "$source/action/launch.py" .

printf 'python=%s\nlauncher=%s\n' "$python" "$folder/launch.py" >>"$GITHUB_OUTPUT"
