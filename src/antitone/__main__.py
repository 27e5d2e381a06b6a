"""`python -m antitone` is the `antitone` command."""

from antitone.cli import main

main(prog_name="antitone")
