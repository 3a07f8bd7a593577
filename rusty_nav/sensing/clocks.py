"""Comparing stamps, which may repeat, jump back, or come from clocks that disagree."""

CLOCK_JUMP = 0.5  # s; an older stamp than this is a reset clock, and a newer one a late message
MAX_SKEW = 1.0  # s


def is_late(stamp: float, newest: float) -> bool:
    """Whether a message is a repeat or out of order, and not the first after a clock's reset."""
    return -CLOCK_JUMP <= stamp - newest <= 0


def describe_skew(skew: float) -> str | None:
    """What is wrong, if scans are stamped this long after the odometry that comes with them."""
    if abs(skew) <= MAX_SKEW:
        return None
    side = 'ahead of' if skew > 0 else 'behind'
    return (
        f"the lidar's clock is {abs(skew):.1f} s {side} the base's; synchronize them, with "
        'chrony for example'
    )


def same_stamp(one: float, other: float) -> bool:
    """A stamp loses a fraction of a microsecond between a header and a float."""
    return abs(one - other) < 2e-6
