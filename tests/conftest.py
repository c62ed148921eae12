import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Test the installed package, unless the compiled modules were built in place.
if not any(ROOT.glob("lookup/_runner.*[od]")):
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]
