"""`drp searxng up` and `drp searxng down`."""

from typing import Annotated, Literal

from typer import Argument, Option


def searxng(
    action: Annotated[Literal["up", "down"], Argument(help="Start it, or stop it.")],
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="Its port on 127.0.0.1.")] = 8888,
) -> None:
    """Start or stop a local SearXNG for web search, through Docker or Podman."""
    from drp._cli.output import say
    from drp._settings import load_settings, save_settings
    from drp._sources.web import container

    configured = load_settings().searxng_url
    if action == "up":
        say("Starting SearXNG. The first time, this downloads its image.")
        url = container.up(port)
        if configured and not configured.startswith("http://127.0.0.1:"):
            print(f"SearXNG answers at {url}. Runs keep to {configured} until you change the setting searxng_url.")
        else:
            print(f"SearXNG answers at {url}. Runs use it from now on: see {save_settings({'searxng_url': url})}.")
    elif container.down():
        if (configured or "").startswith("http://127.0.0.1:"):
            save_settings({"searxng_url": None})
        print("SearXNG is stopped.")
    else:
        print("drp has no SearXNG running.")
