"""How much memory the host really gives this process."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# Per cgroup version: its folder, its limit, its usage, and the file cache that the kernel can take back.
_CGROUP_FILES = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": (
        "sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
}


def free_memory(root: Path = Path("/")) -> int:
    """Bytes left under the machine's, the container's and the process's own limits."""
    return max(0, min(psutil.virtual_memory().available, *_cgroup_room(root), *_process_room(), 2**62))


def _cgroup_room(root: Path) -> Iterator[int]:
    """A container sees the whole machine's memory as free, and is killed at its cgroup's limit."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        mount, limit, usage, caches = _CGROUP_FILES[controller]
        group = Path(path.lstrip("/"))
        for folder in (root / mount / level for level in (group, *group.parents)):
            with suppress(OSError, ValueError):  # no such level, or a limit of "max"
                room = int((folder / limit).read_text()) - int((folder / usage).read_text())
                stat = dict(row.split() for row in (folder / "memory.stat").read_text().splitlines())
                yield room + sum(int(stat.get(name, 0)) for name in caches)


def _process_room() -> Iterator[int]:
    process = psutil.Process()
    used = process.memory_info()
    if megabytes := os.environ.get("SEGLAB_MEMORY_MB"):  # for a host whose limit cannot be seen from inside
        own = [used.rss]
        for child in process.children():
            with suppress(psutil.Error):  # it may just have ended
                own.append((held := child.memory_info()).rss - getattr(held, "shared", 0))
        yield int(megabytes) * 10**6 - sum(own)
    if psutil.LINUX:
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            limit = process.rlimit(resource)[0]
            if limit != psutil.RLIM_INFINITY:
                yield limit - taken
