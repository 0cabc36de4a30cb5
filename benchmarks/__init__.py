"""Speed and memory against their targets. docs/performance.md gives the method. It needs Linux."""
