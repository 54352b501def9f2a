"""asin, acos, atan and atan2.

Each result is a multiple of pi/4 plus a short odd series in some |r| <= 1/2, summed as pairs.
"""

from _akc import INF, Bool, Float, copysign, fabs, fma, primitive, select

from _elementary.coefficients import ASIN, ATAN, HALF_PI
from _elementary.double_word import add_multiple, divide, ordered_sum, square_root
from _elementary.floats import at_most, like, pick, polynomial, power_of_two, times_sign


def add_right_angles(count: Float, angle: Float, angle_low: Float) -> Float:
    """count * pi/2 + angle + angle_low."""
    high, low = add_multiple(angle, count, pick(angle, HALF_PI))
    return high + (low + angle_low)


def asin_reduced(a: Float) -> tuple[Bool, Float, Float]:
    """(folded, high, low): the pair is asin(a) up to 1/2, and beyond it acos(a) = 2*asin(sqrt((1 - a)/2))."""
    folded = a > 0.5
    z = select(folded, fma(a, -0.5, 0.5), a * a)
    root, root_low = square_root(4.0 * z, 0.0)
    r = select(folded, root, a)
    r_low = select(folded, root_low * fma(z, 0.5, 1.0), 0.0)
    return folded, r, fma(r * z, polynomial(z, pick(a, ASIN)), r_low)


@primitive
def asin(x: Float) -> Float:
    """The arc sine, in [-pi/2, pi/2]."""
    folded, high, low = asin_reduced(fabs(x))
    # A folded result comes out negated, which copysign repairs.
    return copysign(add_right_angles(select(folded, -1.0, like(x, 0.0)), high, low), x)


@primitive
def acos(x: Float) -> Float:
    """The arc cosine, in [0, pi]."""
    folded, high, low = asin_reduced(fabs(x))
    count = select(folded, 1.0 - copysign(1.0, x), 1.0)
    direction = select(folded, x, -x)
    return add_right_angles(count, times_sign(high, direction), times_sign(low, direction))


def atan_of_ratio(small: Float, large: Float) -> tuple[Float, Float, Float]:
    """(count, high, low) with atan(small/large) = count * pi/2 + high + low.

    A ratio of 1/2 or more is turned back by pi/4, to (small - large)/(small + large), whose numerator is exact.
    """
    turned = small + small >= large
    below, below_low = ordered_sum(large, select(turned, small, 0.0))
    r, r_low = divide(select(turned, small - large, small), 0.0, below, below_low)
    z = r * r
    low = fma(r * z, polynomial(z, pick(r, ATAN)), fma(-z, r_low, r_low))
    return select(turned, 0.5, like(r, 0.0)), r, low


@primitive
def atan(x: Float) -> Float:
    """The arc tangent, through pi/2 - atan(1/x) beyond 1."""
    a = at_most(fabs(x), 1e20)
    steep = a > 1.0
    count, high, low = atan_of_ratio(select(steep, 1.0, a), select(steep, a, 1.0))
    # A steep result comes out negated, which copysign repairs.
    return copysign(add_right_angles(select(steep, count - 1.0, count), high, low), x)


def moderate_ratio(small: Float, large: Float) -> tuple[Float, Float]:
    """The same ratio between numbers far from overflow and underflow. 0/0 counts as 0 and inf/inf as 1."""
    if (large == 0.0) | (large == INF):
        small = select(small == INF, 1.0, small * 0.0)
        large = like(large, 1.0)
    factor = select(large > pick(large, (1e18, 1e150)), 0.0625, power_of_two(like(large, pick(large, (56.0, 200.0)))))
    return small * factor, large * factor


@primitive
def atan2(y: Float, x: Float) -> Float:
    """The angle of the point (x, y), in [-pi, pi], from that of its mirror image in the first octant."""
    a, b = fabs(y), fabs(x)
    steep = a > b
    small, large = moderate_ratio(select(steep, b, a), select(steep, a, b))
    count, high, low = atan_of_ratio(small, large)
    # With t the angle in the first octant, the magnitude is |t|, |t - pi/2|, |t + pi/2| or |t - pi|.
    side = copysign(1.0, x)
    return copysign(add_right_angles(count + select(steep, -side, side - 1.0), high, low), y)
