"""What a double click runs: the window, on the file that was dropped on the launcher if there is one."""

import contextlib
import os
import sys
from pathlib import Path

from platformdirs import user_documents_path

from sgsandbox.cli import main

sources = [str(Path(name).absolute()) if Path(name).exists() else name for name in sys.argv[1:]]
# Save and Export begin in the current folder. That would be the kit's, which is shared or read-only.
for folder in (Path.home, user_documents_path):
    with contextlib.suppress(OSError, RuntimeError):
        os.chdir(folder())
sys.argv[1:] = ["open", *sources]
main()
