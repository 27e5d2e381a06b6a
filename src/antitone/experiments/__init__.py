"""Train several methods under one protocol, and rerun the RCDA paper."""
