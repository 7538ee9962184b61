"""From text and events to screen lines."""
