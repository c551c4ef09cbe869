"""A slow and unreliable link on loopback, to put in front of the server."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

PIECE = 2**14


class Proxy:
    """`delay` is a round trip in seconds, and `rate` is bytes a second each way. Both may be changed."""

    def __init__(self, target_port: int, delay: float, rate: float) -> None:
        self.target_port, self.delay, self.rate = target_port, delay, rate
        self.is_up = True
        self.uploaded = self.downloaded = 0  # bytes
        self.gate: Callable[[bytes], tuple[bytes, bytes]] | None = None  # such as a `Cloud`
        self._free_at = {True: 0.0, False: 0.0}  # when each direction can carry more
        self._writers: set[asyncio.StreamWriter] = set()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        starting = asyncio.start_server(self._connect, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.url = f"http://localhost:{self._server.sockets[0].getsockname()[1]}"

    def cut(self, *, stay_down: bool = False) -> None:
        """Break every connection, and lose what is on the way."""

        async def abort() -> None:
            self.is_up = not stay_down
            for writer in self._writers:
                writer.transport.abort()

        asyncio.run_coroutine_threadsafe(abort(), self._loop).result()

    def close(self) -> None:
        self.cut(stay_down=True)
        self._loop.call_soon_threadsafe(self._server.close)

    async def _connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers = {writer}
        with suppress(OSError):
            if self.is_up:
                far_reader, far_writer = await asyncio.open_connection("localhost", self.target_port)
                writers.add(far_writer)
                self._writers |= writers
                await asyncio.gather(
                    self._carry(reader, far_writer, back=writer), self._carry(far_reader, writer)
                )
        self._writers -= writers
        for each in writers:
            each.close()

    async def _carry(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        back: asyncio.StreamWriter | None = None,
    ) -> None:
        upward = back is not None
        on_the_way: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def deliver() -> None:
            while True:
                due, piece = await on_the_way.get()
                await asyncio.sleep(due - time.monotonic())
                if not piece or writer.is_closing():
                    return writer.close()
                writer.write(piece)

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while piece := await reader.read(PIECE):
                if back and self.gate:
                    piece, answer = self.gate(piece)
                    if answer:
                        back.write(answer)
                        await reader.read()  # until the browser hangs up
                        break
                self.uploaded += len(piece) * upward
                self.downloaded += len(piece) * (not upward)
                sent = self._free_at[upward] = (
                    max(time.monotonic(), self._free_at[upward]) + len(piece) / self.rate
                )
                on_the_way.put_nowait((sent + self.delay / 2, piece))
                await asyncio.sleep(sent - time.monotonic())
        on_the_way.put_nowait((time.monotonic() + self.delay / 2, b""))
        await delivering


@contextmanager
def proxy(target_port: int, delay: float = 0, rate: float = 1e10) -> Iterator[Proxy]:
    link = Proxy(target_port, delay, rate)
    try:
        yield link
    finally:
        link.close()
