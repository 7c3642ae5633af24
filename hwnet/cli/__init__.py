"""The command line: arguments and printing. Heavy imports wait inside each command."""
