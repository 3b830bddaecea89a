"""One call to a vendor's API or a local server, through pydantic-ai."""

import asyncio
import os
import threading
import warnings
from functools import cache
from typing import TYPE_CHECKING, Any

from drp._errors import CancelledError, ModelError, UsageError
from drp._llm.completion import Completion, Prompt
from drp._llm.prices import price
from drp._llm.spec import KEYS, Spec
from drp._settings import Settings
from drp._text.words import flat, shortened

if TYPE_CHECKING:
    import ssl

    import httpx2
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.models import Model

_OLLAMA = "http://localhost:11434/v1"


class RejectedError(ModelError):
    """The server refused the request as it stands: it was too long, or else perhaps its schema was not understood."""

    def __init__(self, message: str, is_too_long: bool) -> None:
        super().__init__(message)
        self.is_too_long = is_too_long


def key_for(spec: Spec, settings: Settings) -> str:
    """Raises UsageError where one is needed and missing. A local server never gets a vendor's key."""
    if spec.provider not in KEYS:
        return settings.model_api_key.get_secret_value() if settings.model_api_key else "none"
    if not (key := next(filter(None, (os.environ.get(name, "").strip() for name in KEYS[spec.provider])), "")):
        raise UsageError(f"The model {spec} needs a key. Set {KEYS[spec.provider][0]}.")
    return key


def url_for(spec: Spec, settings: Settings) -> str | None:
    """None leaves it to the vendor's library, which honours its own variable, such as ANTHROPIC_BASE_URL."""
    if spec.provider == "ollama":
        url = settings.model_url or os.environ.get("OLLAMA_BASE_URL") or _OLLAMA
        return url.rstrip("/").removesuffix("/v1") + "/v1"
    if spec.provider == "openai-compatible" and not settings.model_url:
        raise UsageError(
            f"The model {spec} needs its server's address. Set DRP_MODEL_URL, as in http://127.0.0.1:8080/v1"
        )
    return settings.model_url if spec.provider == "openai-compatible" else settings.service_urls.get(spec.provider)


def known_window(spec: Spec, settings: Settings) -> int | None:
    return _model(spec, settings, _client()).context_window


def ask_api(spec: Spec, settings: Settings, prompt: Prompt, seconds: float, stop: threading.Event) -> Completion:
    """Raises UsageError for what no retry can mend, and ModelError for the rest."""
    model = _model(spec, settings, client := _client())
    try:
        response = asyncio.run(_watched(model, client, prompt, seconds, stop))
    except (CancelledError, ModelError):
        raise
    except Exception as error:  # noqa: BLE001  a malformed reply raises whatever each vendor's library runs into
        raise _explained(error, spec, settings) from None
    text, usage = response.text or "", response.usage
    return Completion(
        text=text,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=price(spec, usage.input_tokens, usage.output_tokens),
        is_cut_off=response.finish_reason == "length",
    )


async def _watched(
    model: "Model", client: "httpx2.AsyncClient", prompt: Prompt, seconds: float, stop: threading.Event
) -> "ModelResponse":
    async with client:
        call, deadline = asyncio.ensure_future(_request(model, prompt)), asyncio.get_running_loop().time() + seconds
        while not (await asyncio.wait([call], timeout=0.1))[0]:
            if stop.is_set() or asyncio.get_running_loop().time() > deadline:
                call.cancel()
                if stop.is_set():
                    raise CancelledError
                raise ModelError(f"it did not answer within {seconds:.0f} seconds")
        return call.result()


async def _request(model: "Model", prompt: Prompt) -> "ModelResponse":
    from pydantic_ai.direct import model_request
    from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.output import OutputObjectDefinition

    parameters = ModelRequestParameters()
    # Where a model takes no schema, the instructions show the form, and the reply is read leniently either way.
    if prompt.reply_schema and model.profile.get("supports_json_schema_output"):
        form = OutputObjectDefinition(prompt.reply_schema, prompt.reply_schema.get("title"), strict=True)
        parameters = ModelRequestParameters(output_mode="native", output_object=form)
    message = ModelRequest([SystemPromptPart(prompt.instructions), UserPromptPart(prompt.text)])
    return await model_request(
        model,
        [message],
        model_settings={"max_tokens": prompt.max_output_tokens, "timeout": 3600},
        model_request_parameters=parameters,
        instrument=False,
    )


def _client() -> "httpx2.AsyncClient":
    import httpx2

    return httpx2.AsyncClient(verify=_tls(), timeout=httpx2.Timeout(3600, connect=5))


@cache
def _tls() -> "ssl.SSLContext":
    """Loading the certificates takes longer than all else that a call does here."""
    import httpx2

    return httpx2.create_ssl_context()


def _model(spec: Spec, settings: Settings, client: "httpx2.AsyncClient") -> "Model":
    """A new one for each call, since its connections belong to that call's event loop."""
    os.environ.update(PYDANTIC_AI_NO_BANNER="1", PYDANTIC_AI_NO_VERSION_CHECK="1")
    warnings.filterwarnings("ignore", module="pydantic_ai")
    access: dict[str, Any] = {"api_key": key_for(spec, settings), "base_url": url_for(spec, settings)}
    with _importing:  # these libraries import parts of themselves on first use, which two threads must not do at once
        return _build(spec, access | {"http_client": client})


_importing = threading.Lock()


def _build(spec: Spec, access: dict[str, Any]) -> "Model":
    if spec.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(spec.model, provider=AnthropicProvider(**access))
    if spec.provider == "gemini":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(spec.model, provider=GoogleProvider(**access))
    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openrouter import OpenRouterProvider

    if spec.provider == "openai":
        return OpenAIResponsesModel(spec.model, provider=OpenAIProvider(**access), settings=_NOT_STORED)
    if spec.provider == "openrouter":
        name = spec.model if "/" in spec.model else f"openrouter/{spec.model}"
        return OpenAIChatModel(name, provider=OpenRouterProvider(**access))
    # Ollama's profile suits any local server: it sends max_tokens, which some ignore under its newer name.
    return OpenAIChatModel(spec.model, provider=OllamaProvider(**access))


_NOT_STORED: Any = {"openai_store": False}


def _explained(error: Exception, spec: Spec, settings: Settings) -> Exception:
    from pydantic_ai import exceptions as kinds

    status, said = getattr(error, "status_code", 0), _said(error).replace(key_for(spec, settings), "…")
    detail = f" ({shortened(said, 200)})" if said else ""
    variable = KEYS[spec.provider][0] if spec.provider in KEYS else "DRP_MODEL_API_KEY"
    if isinstance(error, kinds.ModelAuthenticationError) or status in (401, 403) or "API key" in said:
        return UsageError(f"The key for {spec} was refused, with status {status}. Check {variable}.")
    if isinstance(error, kinds.ModelNotFoundError) or status == 404 or "not a valid model" in said:
        fix = f"Run `ollama pull {spec.model}`" if spec.provider == "ollama" else "Check its name, and the address"
        return UsageError(f"The model {spec} is unknown to its server{detail}. {fix}.")
    if isinstance(error, kinds.ModelQuotaExceededError) or status == 402:
        return UsageError(f"The quota for {spec} is spent{detail}. Add credit, then use `drp resume`.")
    if status in (400, 413, 422):
        is_too_long = isinstance(error, kinds.ModelContextWindowExceededError) or "context" in said.lower()
        return RejectedError(f"it rejected the request with status {status}", is_too_long or status == 413)
    if isinstance(error, kinds.ModelConnectionError):
        return ModelError("its server could not be reached")
    if isinstance(error, kinds.ContentFilterError):
        return ModelError("it refused")
    return ModelError(f"its server answered {status}" if status else "its server's reply could not be read")


def _said(error: Exception) -> str:
    body = getattr(error, "body", None) or ""
    while isinstance(body, dict):
        body = body.get("message") or body.get("error") or ""
    return flat(str(body))
