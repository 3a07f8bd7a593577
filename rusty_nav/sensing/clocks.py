"""Comparing stamps, which may repeat, jump back, or come from clocks that disagree."""

SAME_STAMP = 2e-6  # s; a stamp loses a fraction of a microsecond between a header and a float
CLOCK_JUMP = 0.5  # s; an older stamp than this is a reset clock, and a newer one a late message
# How far apart scans and odometry may be stamped, in s: to drive on them, and to localize at all.
MAX_SCAN_DELAY, MAX_SKEW = 0.4, 1.0


def is_late(stamp: float, newest: float) -> bool:
    """Whether a message is a repeat or out of order, and not the first after a clock's reset."""
    return -CLOCK_JUMP <= stamp - newest <= 0


def describe_skew(skew: float) -> str | None:
    """What is wrong, if scans are stamped this long after the odometry that comes with them."""
    if abs(skew) <= MAX_SCAN_DELAY:
        return None
    if abs(skew) <= MAX_SKEW:
        return f'scans and odometry arrive {abs(skew):.1f} s apart'
    side = 'ahead of' if skew > 0 else 'behind'
    return (
        f"the lidar's clock is {abs(skew):.1f} s {side} the base's; synchronize them, with "
        'chrony for example'
    )


def same_stamp(one: float, other: float) -> bool:
    return abs(one - other) < SAME_STAMP
