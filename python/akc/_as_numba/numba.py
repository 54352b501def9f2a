"""What `import numba` finds under `python -m akc`, in the script and in the processes that it starts."""

import sys as _sys

import akc as _akc

__path__: list[str] = []
__version__ = "0.68.0"  # the release whose behaviour akc follows
__all__ = _akc.__all__
__getattr__ = _akc.__getattr__

globals().update({name: getattr(_akc, name) for name in __all__})
_sys.modules.update(
    {
        "numba" + name.removeprefix("akc"): module
        for name, module in list(_sys.modules.items())
        if name.startswith("akc.") and "._" not in name
    }
    | {"numba.core.types": _akc.types, "numba.core.config": _akc.config, "numba.errors": _akc.errors}
)
# A script that prints an error's text must print what it did before.
_akc.config.LOCATED_MESSAGES = False
