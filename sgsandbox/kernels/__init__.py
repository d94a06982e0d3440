"""What every compiled kernel builds on: the compiler settings, vectors and random draws."""
