"""Line mode, one-shot mode and JSON output."""
