"""How many cores a run may use."""

from loky import cpu_count


def cores_for(jobs: int | None) -> int:
    """loky's count respects CPU affinity and container quotas, which the standard library's does not."""
    return min(jobs or cpu_count(), cpu_count())
