"""Every use of Streamlit's private Python. tests/browser/test_hooks.py tries each."""

from collections import deque
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

TRUSTED_RUNS = 6  # well under global.maxCachedMessageAge in .streamlit/config.toml


class _StillCached:
    """The large messages that the browser will still have when a reference to one reaches it."""

    def __init__(self, listed: frozenset[str], recent: deque[set[str]]) -> None:
        self._trusted, self._used = listed & set().union(*recent), set[str]()
        recent.append(self._used)

    def __contains__(self, message: str) -> bool:
        self._used.add(message)
        return message in self._trusted


def distrust_old_messages() -> None:
    """The browser lists its cache with a request, and ages it while the request travels.

    A reference to a message that has expired meanwhile kills the page with "Cached ForwardMsg MISS".
    """
    context: Any = get_script_run_ctx()
    recent = st.session_state.setdefault("recent messages", deque(maxlen=TRUSTED_RUNS))
    context.cached_message_hashes = _StillCached(context.cached_message_hashes, recent)


def drop_expired_sessions() -> int:
    """Streamlit does this only when another tab disconnects, and a session may hold unsent pictures."""
    manager: Any = Runtime.instance()._session_mgr
    with manager._storage_lock:
        expired = manager._session_storage._cache.expire()
    for _, info in expired:  # Streamlit's own loop keeps the last one alive
        info.session.shutdown()
        info.session.flush_browser_queue()
        info.session.session_state.clear()
    return len(expired)
