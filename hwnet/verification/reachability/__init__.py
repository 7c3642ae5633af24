"""What a machine of bits and counters can ever reach, however long its timers are."""
