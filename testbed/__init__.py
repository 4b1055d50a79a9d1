"""Real servers, browsers, senders and footage, for the tests and the benchmarks alike."""
