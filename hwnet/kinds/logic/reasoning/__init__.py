"""What SAT can tell about a program or a table: its properties, idle rules and gaps."""
