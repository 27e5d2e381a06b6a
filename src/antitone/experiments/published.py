"""The figures of Chen, Xia and Yu (EMNLP 2021). Each row runs SST-2, SST-5, RT and Yelp."""

DATA_SETS = ("sst2", "sst5", "rt", "yelp5")
Row = tuple[float | None, ...]

TABLE_1: dict[str, dict[str, Row]] = {
    "lstm": {
        "plain": (80.28, 39.97, 76.03, 61.79),
        "synda": (80.30, 40.20, None, None),
        "backtranslation": (80.77, 39.59, 76.32, 61.76),
        "conda": (80.10, 40.50, None, None),
        "vat": (81.16, 37.38, 75.94, 59.69),
        "dsa": (81.32, 40.62, 75.92, 61.23),
        "agc": (76.00, 32.03, 71.80, 60.53),
        "lexical-at": (81.60, 41.99, 76.22, 61.18),
        "rcda": (82.97, 42.35, 78.87, 62.44),
    },
    "bert-base-uncased": {
        "plain": (91.52, 53.66, 87.14, 66.17),
        "backtranslation": (91.81, 53.93, 87.41, 65.72),
        "agc": (89.51, 52.76, 85.30, 65.54),
        "rcda": (91.98, 54.02, 88.23, 66.57),
    },
    "bert-large-uncased": {
        "plain": (92.86, 55.25, 88.33, 66.93),
        "backtranslation": (92.96, 54.70, 88.21, 66.84),
        "agc": (93.02, 53.24, 87.69, 66.17),
        "lexical-at": (93.03, 55.38, 88.68, 67.50),
        "rcda": (93.30, 55.62, 89.07, 67.41),
    },
}
TABLE_2 = {  # on SST-2, before and after
    "book": (-0.3719, -0.1477),
    "english": (0.5838, 0.1231),
    "chinese": (0.5791, -0.0927),
    "movie": (-0.2460, -0.0175),
}
TABLE_3: dict[str, Row] = {
    "dsa": (0.543, 0.520, 0.524, 0.134),
    "agc": (0.561, 0.543, 0.542, 0.138),
    "rcda": (0.567, 0.555, 0.554, 0.143),
}
TABLE_4: dict[str, dict[str, Row]] = {
    "lstm": {
        "Random-ant": (78.58, 38.69, 74.46, 60.92),
        "RCDA-ant": (80.72, 40.32, 76.95, 61.59),
        "Random": (81.76, 40.99, 76.67, 62.08),
        "RCDA": (82.97, 42.35, 78.87, 62.44),
    },
    "bert-base-uncased": {
        "Random-ant": (80.14, 40.20, 77.72, 62.54),
        "RCDA-ant": (81.32, 41.54, 79.90, 63.16),
        "Random": (91.65, 53.59, 87.25, 66.40),
        "RCDA": (91.98, 54.02, 88.23, 66.57),
    },
}
