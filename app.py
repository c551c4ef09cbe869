"""The server. Start it with `seglab`, or with `streamlit run app.py`."""

import streamlit as st

from seglab.runtime import routes, server
from seglab.ui import assets

app = st.App("home.py", routes=[routes.api(assets.routes())], lifespan=server.lifespan)
