"""File formats, a module each. `registry` lists them; `reading` and `writing` choose among them."""
