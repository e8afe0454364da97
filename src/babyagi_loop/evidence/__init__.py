"""Decides whether a result may be `done`: the checks on one program, and agreement between several."""
