"""The akc command, as a wheel installs it. It loads the extension alone, since NumPy is slow to import."""

import importlib.machinery
import importlib.util
import os
import signal
import sys

package = importlib.util.find_spec("akc")
assert package, "the akc package is not installed beside its command"
spec = importlib.machinery.PathFinder.find_spec("akc._native", package.submodule_search_locations)
assert spec, "the akc package has no extension"
signal.signal(signal.SIGINT, signal.SIG_DFL)
sys.exit(importlib.util.module_from_spec(spec).command(*map(os.fsencode, sys.argv)))
