"""A seeded differential fuzzer: compiled programs must give the interpreter's bits."""
