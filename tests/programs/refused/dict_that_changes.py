"""A change must reach every variable that holds the dict."""
import time

ages = {"a": 1}
chosen = ages if time.time() > 5 else {"a": 3}
ages["a"] = 2  # error: changing a dict that another variable holds on some paths only is not supported
