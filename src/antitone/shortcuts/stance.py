"""Phrases that say how strong or how grudging a verdict is. Model-labelled: a language model listed them.

They are not in the table of sentiment words, since they have no opposite: "hands down the best" reverses to
"hands down the worst".
"""

_EMPHASIS = """ever, hands down, by far, far and away, bar none, second to none, of all time, a must,
must try, must have, must go, must visit, must buy, must read, must watch, every penny, go wrong, say enough,
omg, oh my god, will definitely, would definitely, can't beat, cannot beat, one of my"""
_RESERVE = """ok, okay, just ok, just okay, i guess, i suppose, hype, expectations, get me wrong,
only reason, had better, over priced"""
STANCE = f"{_EMPHASIS},{_RESERVE}".split(",")
