"""The one loop, the one policy-gradient update, and what they train with."""
