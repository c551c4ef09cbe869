"""File uploaders that hand their files over and forget them."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

Receive = Callable[[str, bytes], object]


def uploader(label: str, key: str, receive: Receive, *, widget: Any = None, **options: Any) -> None:
    """Call `receive(name, data)` for each file. No extension is refused: the content decides.

    Streamlit would hold every file until the visitor leaves, even those of a widget that is gone.
    """
    uses = st.session_state.setdefault("uploader-uses", {})
    current = f"{key}-{uses.get(key, 0)}"

    def take() -> None:
        chosen, context = st.session_state[current], get_script_run_ctx()
        for file in chosen if isinstance(chosen, list) else [chosen]:
            if not isinstance(file, UploadedFile):  # after an interrupted run, one that was taken already
                continue
            receive(file.name, file.getvalue())
            if context:
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
            uses[key] = uses.get(key, 0) + 1  # a new key empties the widget

    (widget or st.file_uploader)(label, key=current, on_change=take, **options)
