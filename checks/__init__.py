"""Checks that need an audio server or a browser, and so stay outside CI."""
