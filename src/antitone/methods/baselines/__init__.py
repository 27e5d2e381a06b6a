"""The seven methods that the RCDA paper compares itself with."""
