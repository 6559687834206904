"""`beside_api.py DATA ACT...`: run act with the stand-in for GitHub inside the same network namespace."""

import json
import socket
import subprocess
import sys
from pathlib import Path

from api import Api

assert [name for _, name in socket.if_nameindex()] == ["lo"]
api = Api()
api.data = json.loads(Path(sys.argv[1]).read_text())
sys.exit(subprocess.call([*sys.argv[2:], "--env", f"GITHUB_API_URL={api.url}"]))
