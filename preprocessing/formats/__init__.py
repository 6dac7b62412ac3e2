"""File formats, one module each. `reading.read` and `writing.write` choose among them."""
