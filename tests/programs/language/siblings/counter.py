print("counter is loading")
count = 0


def bump():
    global count
    count += 1
    return count


def descend(n):
    return 0 if n == 0 else bump() + descend(n - 1)


if __name__ == "__main__":
    print("never")
