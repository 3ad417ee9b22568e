"""The lsazip command: one thin module for each subcommand."""
