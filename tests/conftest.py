import signal
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Test the installed package, unless the compiled modules were built in place.
if not any(ROOT.glob("lookup/_runner.*[od]")):
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT]

# A background job inherits an ignored SIGINT, and some tests press Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
