"""Only a returned function takes its variables along."""
def install(n):
    global handler

    def handler():
        return n  # error: after its enclosing call has ended

install(7)
handler()
