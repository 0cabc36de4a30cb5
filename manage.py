#!/usr/bin/env python3
"""The same as the installed `cortex-review` command. It uses .venv when `make install` has made one."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    venv = Path(__file__).resolve().parent / ".venv"
    if sys.prefix == sys.base_prefix and (venv / "bin/python").exists():
        os.execv(venv / "bin/python", [str(venv / "bin/python"), *sys.argv])
    try:
        from cortex_review.site.main import main
    except ModuleNotFoundError as fault:
        sys.exit(f"{fault}. Run `make install` first.")
    main()
