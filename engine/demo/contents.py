"""What the demo's files are called, and the seed that they are all made from."""

# Contents by name.
Files = dict[str, bytes]

SEED = 1868
OLD_VOLUME = "history-of-the-harbour-1868.pdf"
# The folder of a bag, and the pages of its first volume that have the two faults.
DELIVERY = "vendor-delivery"
DAMAGED_PAGE = 3
MISSING_PAGE = 4
# The folders of its volumes: that one, and one whose OCR is bad.
WELL_READ, BADLY_READ = "sailing-directions", "rules-of-the-ferry"
CARDS = "Business cards.csv"
TRUTH = "truth.zip"
# The name of each version's output, the older first.
OUTPUTS = {"1.0": "output-1.0.zip", "2.0": "output-2.0.zip"}
