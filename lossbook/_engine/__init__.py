"""What every loss shares: reading input, checking it, and running a formula over it."""
