"""What reviews praise and blame: their opinions, grouped by subject, counted and compared."""
