"""The web search that is built into the APIs of Anthropic, OpenAI and Gemini."""

import os
import time
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from httpx2 import URL, InvalidURL

from drp._errors import ModelError, UsageError
from drp._llm.budget import Spent
from drp._llm.completion import Completion
from drp._llm.failures import StatusError
from drp._llm.prices import price
from drp._llm.spec import KEYS, Spec
from drp._llm.transport import send
from drp._net import NetError, Service
from drp._settings import Settings
from drp._sources.ai.native import anthropic, gemini, openai
from drp._sources.ai.native.api import MOST_SEARCHES, Assignment, Found, Post
from drp._sources.ai.provider import Failure, ProviderRequest

APIS = {"anthropic": anthropic.API, "openai": openai.API, "gemini": gemini.API}


def key_for(spec: Spec) -> str:
    for variable in KEYS[spec.provider]:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise UsageError(f"{variable} holds characters that no key has. Set it to the key alone.")
            return key
    raise UsageError(f"The setting api_ai names {spec}, which has no key: set {KEYS[spec.provider][0]}.")


def address_of(spec: Spec, settings: Settings) -> str:
    api = APIS[spec.provider]
    return settings.service_urls.get(spec.provider) or os.environ.get(api.url_variable) or api.url


def most_cost(spec: Spec, tokens: Spent) -> float:
    usage = Found(input_tokens=tokens.input_tokens, output_tokens=tokens.output_tokens, searches=MOST_SEARCHES)
    return _cost(spec, usage) or 0.0


def ask(spec: Spec, provider_request: ProviderRequest) -> Completion:
    context, prompt = provider_request.context, provider_request.prompt
    inquiry = Assignment(
        spec.model,
        key_for(spec),
        provider_request.message,
        prompt.max_output_tokens,
        list(context.sites),
        _poster(spec, provider_request),
    )
    found = APIS[spec.provider].search(inquiry)
    used: dict[str, Any] = {"input_tokens": found.input_tokens, "output_tokens": found.output_tokens}
    if found.failure:
        return Failure(reason=found.failure, cost=_cost(spec, found), **used)
    urls = list(dict.fromkeys([*found.cited, *found.retrieved]))
    return Completion(text=found.text, urls=urls, is_cut_off=found.is_cut_off, cost=_cost(spec, found), **used)


def _poster(spec: Spec, provider_request: ProviderRequest) -> Post:
    """All the requests of one consultation share its time limit."""
    deadline = time.monotonic() + provider_request.seconds
    address = address_of(spec, provider_request.context.settings).rstrip("/")

    def post(path: str, body: Any, headers: Mapping[str, str]) -> Any:
        url = _parsed(address + path, spec)
        sent = {"User-Agent": f"drp/{version('drp')}", **headers}
        service = Service(str(spec), str(url.copy_with(query=None, userinfo=b"")))
        with provider_request.context.client.calling(service, provider_request.message):
            seconds = deadline - time.monotonic()
            # An outage is raised as a NetError, which the client's breaker counts.
            try:
                return send(
                    lambda client: client.post(url, json=body, headers=sent), seconds, provider_request.stop
                ).json()
            except StatusError as error:
                explained = error.explained(spec, key_for(spec))
                if error.cause == "transient":
                    raise NetError("status", str(explained), error.status) from None
                raise explained from None
            except ModelError as error:
                raise NetError("broken", str(error)) from None

    return post


def _parsed(address: str, spec: Spec) -> URL:
    try:
        return URL(address)
    except InvalidURL:
        raise UsageError(f"The address of {spec} is not a URL. Check {APIS[spec.provider].url_variable}.") from None


def _cost(spec: Spec, found: Found) -> float | None:
    for_tokens = price(spec, found.input_tokens, found.output_tokens)
    return None if for_tokens is None else for_tokens + found.searches * APIS[spec.provider].search_fee
