"""The two exercises in plain NumPy. They are the students' script, and the tests' reference."""
