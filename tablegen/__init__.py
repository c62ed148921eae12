"""Makes, checks, exports and draws beltbook's tables, and provides the `beltbook` command."""
