"""Netlist and schedule to circuit. Only this package knows about gates and clocks."""
