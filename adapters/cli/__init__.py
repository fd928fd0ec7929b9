"""The command line. `main.py` lists the commands, and `options.py` has what they share."""
