"""Logic programs and decision tables: functions from named integers to named integers."""
