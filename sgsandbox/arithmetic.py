"""The operators of formulas, with the same bits on every platform.

The C library's sin, exp and pow differ between systems, so these are built from + - * / and sqrt, which do
not. Plain Python runs them to fold constants, and the kernels compile the very same functions.
"""

import math

LARGEST = 1e15
RADIAN = 57.29577951308232  # in degrees
_LN_2 = 0.6931471805599453

# Operators of one operand come first, then those of two, then those of three.
NEGATE, NOT, ABS, FLOOR, CEIL, ROUND, SQRT, SIN, COS, EXP, LOG, TANH = range(12)
ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, POWER, MIN, MAX, LESS, AT_MOST, EQUAL, AND, OR, ATAN2 = range(12, 26)
SELECT, LENGTH, NOISE = range(26, 29)
# Instructions that are not operators.
NUMBER, SHARED, VARIABLE, COUNTER, OTHER, LET, SEES, NEAR, SCENT, FORM, QUERY, RANDOM = range(29, 41)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def floor(value: float) -> float:
    """For values up to LARGEST."""
    return float(math.floor(value))


def sine_and_cosine(degrees: float) -> tuple[float, float]:
    """Exact at right angles, so that four quarter turns close."""
    quarters = math.floor(degrees / 90.0 + 0.5)
    angle = (degrees - 90.0 * quarters) / RADIAN
    square = angle * angle
    sine = 1.0
    cosine = 1.0
    for term in range(16, 0, -2):
        sine = 1.0 - sine * square * (1.0 / (term * (term + 1)))
        cosine = 1.0 - cosine * square * (1.0 / (term * (term - 1)))
    sine *= angle
    if quarters & 1:
        sine, cosine = cosine, -sine
    if quarters & 2:
        return -sine, -cosine
    return sine, cosine


def whole_power(base: float, exponent: int) -> float:
    result = 1.0
    remaining = abs(exponent)
    while remaining:
        if remaining & 1:
            result *= base
        base *= base
        remaining >>= 1
    if exponent >= 0:
        return result
    return 1.0 / result if result != 0.0 else 0.0


def exponential(value: float) -> float:
    value = clamp(value, -700.0, 700.0)
    doublings = math.floor(value / _LN_2 + 0.5)
    rest = value - doublings * _LN_2
    result = 1.0
    for term in range(14, 0, -1):
        result = 1.0 + result * rest / term
    return result * whole_power(2.0, doublings)


def logarithm(value: float) -> float:
    """For values above zero."""
    mantissa, doublings = math.frexp(value)
    if mantissa < 0.7071067811865476:
        mantissa *= 2.0
        doublings -= 1
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    series = 0.0
    for term in range(23, 0, -2):
        series = 1.0 / term + series * ratio * ratio
    return 2.0 * ratio * series + doublings * _LN_2


def power(base: float, exponent: float) -> float:
    if exponent == floor(exponent):
        return whole_power(base, int(exponent))
    return exponential(exponent * logarithm(base)) if base > 0.0 else 0.0


def arctangent(y: float, x: float) -> float:
    """The direction of (x, y), from -180 to 180 degrees. Exact on the axes and diagonals."""
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y))
    tangent = low / high if high > 0.0 else 0.0
    for _ in range(2):  # each halves the angle
        tangent /= 1.0 + math.sqrt(1.0 + tangent * tangent)
    series = 0.0
    for term in range(23, 0, -2):
        series = 1.0 / term - series * tangent * tangent
    degrees = 45.0 if low == high != 0.0 else 4.0 * RADIAN * tangent * series
    degrees = 90.0 - degrees if abs(y) > abs(x) else degrees
    degrees = 180.0 - degrees if x < 0.0 else degrees
    return -degrees if y < 0.0 else degrees


def hyperbolic_tangent(value: float) -> float:
    if abs(value) < 1e-3:  # the difference below would lose its digits
        return value * (1.0 - value * value / 3.0)
    decay = exponential(-2.0 * abs(value))
    return (1.0 - decay) / (1.0 + decay) * (1.0 if value > 0.0 else -1.0)


def operate_on_three(operator: int, first: float, second: float, third: float) -> float:
    """SELECT or LENGTH."""
    if operator == SELECT:
        return second if first != 0.0 else third
    return min(math.sqrt(first * first + second * second + third * third), LARGEST)


def operate_by_series(operator: int, left: float, right: float) -> float:
    if operator == POWER:
        return power(left, right)
    if operator == EXP:
        return exponential(left)
    if operator == LOG:
        return logarithm(left) if left > 0.0 else 0.0
    if operator == TANH:
        return hyperbolic_tangent(left)
    if operator == ATAN2:
        return arctangent(left, right)
    sine, cosine = sine_and_cosine(left)
    return sine if operator == SIN else cosine


def operate(operator: int, left: float, right: float) -> float:
    """What has no answer, such as 1 / 0, gives 0, so no NaN ever enters a world."""
    if operator == ADD:
        result = left + right
    elif operator == SUBTRACT:
        result = left - right
    elif operator == MULTIPLY:
        result = left * right
    elif operator == DIVIDE:
        result = left / right if right != 0.0 else 0.0
    elif operator == MODULO:
        result = left - right * floor(clamp(left / right, -LARGEST, LARGEST)) if right != 0.0 else 0.0
    elif operator == MIN:
        result = left if left < right else right
    elif operator == MAX:
        result = left if left > right else right
    elif operator == LESS:
        result = 1.0 if left < right else 0.0
    elif operator == AT_MOST:
        result = 1.0 if left <= right else 0.0
    elif operator == EQUAL:
        result = 1.0 if left == right else 0.0
    elif operator == AND:
        result = 1.0 if left != 0.0 and right != 0.0 else 0.0
    elif operator == OR:
        result = 1.0 if left != 0.0 or right != 0.0 else 0.0
    elif operator == NEGATE:
        result = -left
    elif operator == NOT:
        result = 1.0 if left == 0.0 else 0.0
    elif operator == ABS:
        result = abs(left)
    elif operator == FLOOR:
        result = floor(left)
    elif operator == CEIL:
        result = -floor(-left)
    elif operator == ROUND:
        result = floor(left + 0.5)
    elif operator == SQRT:
        result = math.sqrt(left) if left > 0.0 else 0.0
    else:
        result = operate_by_series(operator, left, right)
    return clamp(result, -LARGEST, LARGEST)
