"""Controls, the picker and the canvas, with their JavaScript and CSS."""
