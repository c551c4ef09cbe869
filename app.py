"""The server. Start it with `seglab`, or with `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from seglab.runtime import heap, routes, server, shell
from seglab.ui import assets

heap.tune()
app = st.App(
    "home.py",
    routes=[routes.api()],
    middleware=[Middleware(shell.Shell, head=assets.head(), files=assets.files())],
    lifespan=server.lifespan,
)
