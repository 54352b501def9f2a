"""akc gives no warnings at run time, so there are none to filter."""


def filterwarnings(action, message="", category=None, module=""):
    pass


def simplefilter(action, category=None):
    pass


class catch_warnings:
    def __enter__(self):
        pass

    def __exit__(self):
        pass
