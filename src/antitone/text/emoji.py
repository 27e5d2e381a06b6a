"""Put emoji into words, which every encoder can read. The two lists of tones are model-labelled."""

from functools import cache

_POSITIVE = (
    "😀😃😄😁😊☺🙂😇🥰😍🤩😘😗😚😙😋🤗🥳😎😌😺😸😻😽👍👌👏🙌🫶🤟🤘🤙💪🤝✌"
    "❤🧡💛💚💙💜🤍🤎💖💗💓💕💞💘💝💟❣♥🩷🩵💯🔥🎉🎊✨🏆🥇🏅👑💎✅✔🔝💐🥂"
)
_NEGATIVE = (
    "😞😔😟😕🙁☹😣😖😫😩😢😭😤😠😡🤬👿😒🙄😬🤢🤮🤕🤒😨😰😥😓😧😦😱😵🥱😑🫤🤥😾😿"  # faces
    "🤡🤦🙅🙎🙍👎🖕💔💩🗑🚮❌❎🚫⛔🛑🚩💢"
)
TONES = dict.fromkeys(_POSITIVE, "great") | dict.fromkeys(_NEGATIVE, "bad")
_MODIFIERS = ("\N{VARIATION SELECTOR-16}", *map(chr, range(0x1F3FB, 0x1F400)))  # the last five are skin tones
_SIGNS = "©®™‼⁉"  # emoji too, but as a rule only punctuation


@cache
def emoji_spellings() -> dict[str, str]:
    """Each character's name and any tone: "thumbs down bad". A joined emoji is read part by part."""
    from emoji import EMOJI_DATA

    names = {
        character: f" {entry['en'].strip(':').replace('_', ' ').lower()} {TONES.get(character, '')} "
        for character, entry in EMOJI_DATA.items()
        if len(character) == 1 and character not in _SIGNS
    }
    return names | dict.fromkeys(_MODIFIERS, " ")
