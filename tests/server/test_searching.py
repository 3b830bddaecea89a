"""GET /search, and the embedding in the background."""

import time

from served import Served


def test_the_route_gives_the_list_that_the_command_does(served):
    best, _ = served.http.get("/search", params={"q": "Why does ice form on the coil?", "limit": 2}).json()
    assert list(best) == ["id", "location", "title", "heading", "text", "score", "relevant"]
    assert (best["location"], best["relevant"]) == ("Cold weather.md", True)
    assert served.http.get("/search").status_code == 400
    assert "No note matches" in served.http.get("/search", params={"q": "ice", "tag": "none"}).json()["detail"]


def test_a_server_embeds_the_vault_unasked(make_vault):
    with Served("--vault", make_vault({f"{n}.md": f"Hive {n} swarmed." for n in range(5)})) as server:
        for _ in range(1200):
            if not (left := server.http.get("/vault").json()["unembedded"]):
                break
            time.sleep(0.1)
    assert left == 0
