"""Strings, both constant and made at run time."""
import numpy as np
from numba import njit

# ---- Operators
word = "".join([chr(97 + i) for i in range(6)])
print(word + "!", "-" * 5, 2 * word, word[0], word[-1], word[1:4], word[::-2], len(word), "cd" in word, "x" not in word)
print(word < "b", word == "abcdef", word != "", bool(""), min(word), max("hello"), sorted("bca"), list("héé"))
print([ord(c) for c in "aé€"], len("aé€"), "aé€"[::-1], "b" in ("a", "b"), word in [word, "x"])

# ---- Methods
line = "  The quick, brown fox  "
print(line.strip(), line.split(), line.split(","), line.upper(), line.lower(), line.replace("o", "00"), sep="|")
print(line.find("q"), line.find("z"), line.count("o"), line.index("b"), line.startswith("  T"), line.endswith("x"))
print("7".rjust(3), "7".ljust(3, "."), "7".center(4, "*"), "-7".zfill(4), "a,b,c".split(",", 1), sep="|")
print("12".isdigit(), "a1".isalpha(), "a1".isalnum(), " ".isspace(), "".isdigit(), "Ab".isupper(), "ab".islower())
print("a\nb\n".splitlines(), "hello world".title(), "hELLO".capitalize(), "abab".rfind("a"), "ab".startswith(("x", "a")))

# ---- Conversions
print(int("42") + 1, float("2.5") * 2, float("-inf"), str(12) + "3", repr("a'b"), bin(5), hex(-255), oct(8))
print(int("ff", 16), int("-101", 2), int(" 7 "), float("1e3"))

# ---- Building text in a loop
picture = ""
for y in range(3):
    for x in range(4):
        picture += "#" if (x + y) % 2 else "."
    picture += "\n"
print(picture, end="")
print("\n".join(" ".join(f"{x * y:2d}" for x in range(3)) for y in range(2)), ",".join(map(str, range(3))))
print("".join(" .:#"[level] for level in np.arange(4)), "".join(reversed("abc")))

# ---- Strings as arguments and results
@njit
def distance(a, b):
    previous = list(range(len(b) + 1))
    for i, x in enumerate(a):
        current = [i + 1]
        for j, y in enumerate(b):
            current.append(min(previous[j + 1] + 1, current[j] + 1, previous[j] + (x != y)))
        previous = current
    return previous[-1]


@njit
def combine(x, y, how="sum"):
    if how == "sum":
        return x + y
    if how == "product":
        return x * y
    raise ValueError("unknown operation " + how)


def sign_name(x):
    return "negative" if x < 0 else "zero" if x == 0 else "positive"


print(distance("kitten", "sitting"), combine(2, 3), [combine(2, 3, how) for how in ("sum", "product")])
for name, value in [("low", -1), ("none", 0), ("high", 2)]:
    print(f"{name:<6}{sign_name(value):>9}", name.upper())

# ---- A template held in a variable
for template in ("%d apples", "%5d pears"):
    print(template % 3)
