"""Tell a visitor what the server is doing for them. Each update is also where the work can be cancelled."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from seglab.runtime.visits import current_task


@contextmanager
def working(text: str, done: float | None = None) -> Iterator[Callable[..., None]]:
    """Show `text` during the block. Yields a function that takes the finished fraction, or a new text."""
    if (task := current_task()) is None:
        yield lambda *_, **__: None
        return
    depth, outer_done = len(task.doing), task.done

    def update(fraction: float | None = done, detail: str = text) -> None:
        task.check()
        task.doing[depth], task.done = detail, fraction if outer_done is None else outer_done

    task.doing.append(text)
    try:
        update()
        yield update
    finally:
        task.doing.pop()
        task.done = outer_done
