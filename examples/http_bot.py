"""A bot behind HTTP, on the standard library alone.

python examples/http_bot.py 9000
nothanks eval http://127.0.0.1:9000
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import TypedDict


class Position(TypedDict):
    card: int
    tokens: int
    player: int
    hands: list[list[int]]
    chips: list[int]


def decide(position: Position) -> dict[str, str]:
    """Takes a card that costs little, and pays more when its chips run low."""
    card, seat = position["card"], position["player"]
    hand, purse = position["hands"][seat], position["chips"][seat]
    points = (0 if card - 1 in hand else card) - (card + 1 if card + 1 in hand else 0)
    cheap = points - position["tokens"] <= (14 if purse < 4 else 7)
    return {"action": "take" if purse == 0 or cheap else "pass"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/act":
            self.reply(200, decide(request["position"]))
        elif self.path == "/v1/act/batch":  # Optional, and much faster.
            self.reply(200, {"decisions": [decide(p) for p in request["positions"]]})
        else:
            self.reply(404, {"detail": "no such route"})

    def reply(self, status: int, body: object) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 9000
    with HTTPServer(("127.0.0.1", port), Handler) as server:
        print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
