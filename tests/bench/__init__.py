"""The benchmark of stnc against its peers. Start it with `tests/bench/run`."""
