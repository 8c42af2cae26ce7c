"""A program as a bot. Try it with: nothanks eval "exec:python3 examples/bot.py" """

import json
import sys

for line in sys.stdin:
    position = json.loads(line)
    card, seat = position["card"], position["player"]
    hand, chips = position["hands"][seat], position["chips"][seat]
    points = (0 if card - 1 in hand else card) - (card + 1 if card + 1 in hand else 0)
    cheap = points - position["tokens"] <= (14 if chips < 4 else 7)
    print("take" if cheap else "pass", flush=True)
