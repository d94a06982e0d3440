"""The parts that pictures and films are made with."""
