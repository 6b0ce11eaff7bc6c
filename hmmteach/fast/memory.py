"""How much more memory this process can have: the machine's, or its container's if that is less."""

import math
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple


class _CgroupFiles(NamedTuple):
    """Where one version of Linux's control groups keeps its figures for memory."""

    controller: str  # its name in /proc/self/cgroup, and its folder under /sys/fs/cgroup
    limit: str
    used: str
    cached: tuple[str, str]  # the lines of memory.stat that count cached files


_VERSIONS = (
    _CgroupFiles("", "memory.max", "memory.current", ("active_file", "inactive_file")),
    _CgroupFiles(
        "memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
)


def free_memory() -> float:
    """The bytes that can still be had, or ∞ if that cannot be found out."""
    return min(_free_on_machine(), free_in_container(Path("/")))


def _free_on_machine() -> float:
    try:
        import psutil
    except ImportError:  # as in a browser, where asking for too much raises MemoryError
        return math.inf
    return int(psutil.virtual_memory().available + psutil.swap_memory().free)


def free_in_container(root: Path) -> float:
    """The least room under the limit of this process's control group, or of any above it."""
    try:
        listing = (root / "proc/self/cgroup").read_text("utf-8")
    except OSError:
        return math.inf
    least = math.inf
    for line in listing.splitlines():
        _, controllers, group_name = line.split(":", 2)
        group = PurePosixPath(group_name.lstrip("/"))
        for files in _VERSIONS:
            if files.controller not in controllers.split(","):
                continue
            # A container may see its own group at the top, under none of the names listed.
            for folder in (group, *group.parents):
                least = min(least, _room(root / "sys/fs/cgroup" / files.controller / folder, files))
    return least


def _room(group: Path, files: _CgroupFiles) -> float:
    """The bytes left under one group's limit."""
    try:
        limit = int((group / files.limit).read_text("utf-8"))
        room = limit - int((group / files.used).read_text("utf-8"))
    except (OSError, ValueError):  # there is no such group, or its limit is "max"
        return math.inf
    with suppress(OSError, ValueError):
        for line in (group / "memory.stat").read_text("utf-8").splitlines():
            name, size = line.split()
            if name in files.cached:  # cached files count as used, but are dropped to make room
                room += int(size)
    return room
