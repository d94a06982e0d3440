"""Line drawings, for pen plotters."""
