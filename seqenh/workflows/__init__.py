"""Each command as a function of typed settings."""
