"""Markup, pictures, charts and the report, with no Streamlit."""
