"""The shipped editor runs for real, in a process of its own, since the other tests stay off the Hub."""

import json
import re
import subprocess
import sys

REWRITES = {  # each as a pattern
    "I would highly recommend this hotel.": r"I would (not|never) recommend this hotel\.",
    "Great at $4.99, v2.1!": r"(Bad|Poor|Terrible|Awful) at \$4\.99, v2\.1!",
    "Awful hotel. 1/10.": r"\w+ hotel\. (9|10)/10\.",
    "We went on 1/5 and loved it.": r"We went on 1/5 and hated it\.",
    "The café’s staff  were rude 😡. We sat {in}.": r"The café’s staff  were \w+ 😊\. We sat \{in\}\.",
    "It never arrived and nobody answers.": r"It (?!never).*arrived.* and (some|every)\w+ answers\.",
}
NO_OPINION = "The box holds a cable and a manual."


def test_the_editor_reverses_plain_opinions_and_nothing_else(hub_environment):
    texts = [f"--text={text}" for text in [*REWRITES, NO_OPINION]]
    command = [sys.executable, "-m", "antitone", "flip", "base", "--json", *texts]
    done = subprocess.run(command, env=hub_environment, capture_output=True, text=True)
    assert (done.returncode, "by rule" in done.stderr) == (0, False), done.stderr
    found = {each["text"]: each["rewrites"] for each in map(json.loads, done.stdout.splitlines())}
    for text, pattern in REWRITES.items():
        assert found[text][0]["flipped"]
        assert re.fullmatch(pattern, found[text][0]["text"])
    assert found[NO_OPINION] == []
