"""Draw the docs' page of the RCDA paper's results from the committed `results.json`.

python tools/build_results_page.py docs/reproduction
"""

import sys
from pathlib import Path

from antitone.experiments.page import write_page
from antitone.experiments.reproduction import read_results

folder = Path(sys.argv[1])
write_page(read_results(folder), folder)
