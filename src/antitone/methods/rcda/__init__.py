"""RCDA (Chen, Xia and Yu, EMNLP 2021). Start with `fit`."""
