"""One call to a vendor's API or a local server, through pydantic-ai."""

import os
import threading
import warnings
from typing import TYPE_CHECKING, Any, cast

from drp._errors import DrpError, ModelError, UsageError
from drp._llm.completion import Completion, Prompt
from drp._llm.failures import StatusError, redact
from drp._llm.prices import price
from drp._llm.spec import KEYS, ModelSpec
from drp._llm.transport import new_client, send
from drp._settings import Settings

if TYPE_CHECKING:
    import httpx2
    from pydantic_ai.messages import ModelResponse
    from pydantic_ai.models import Model

_OLLAMA = "http://localhost:11434/v1"
_NOT_STORED: Any = {"openai_store": False}
_import_lock = threading.Lock()


def key_for(spec: ModelSpec, settings: Settings) -> str:
    """Return the model's key; a local server never gets a vendor's. Raises UsageError if one is missing."""
    if spec.provider not in KEYS:
        return settings.model_api_key.get_secret_value() if settings.model_api_key else "none"
    for variable in KEYS[spec.provider]:
        if key := os.environ.get(variable, "").strip():
            return key
    raise UsageError(f"The model {spec} needs a key. Set {KEYS[spec.provider][0]}.")


def url_for(spec: ModelSpec, settings: Settings) -> str | None:
    """Return the server's address. With None, the vendor's library reads a variable such as ANTHROPIC_BASE_URL."""
    if spec.provider == "ollama":
        url = settings.model_url or os.environ.get("OLLAMA_BASE_URL") or _OLLAMA
        return url.rstrip("/").removesuffix("/v1") + "/v1"
    if spec.provider == "openai-compatible" and not settings.model_url:
        raise UsageError(
            f"The model {spec} needs its server's address. Set DRP_MODEL_URL, as in http://127.0.0.1:8080/v1"
        )
    return settings.model_url if spec.provider == "openai-compatible" else settings.service_urls.get(spec.provider)


def known_window(spec: ModelSpec, settings: Settings) -> int | None:
    return _new_model(spec, settings, new_client()).context_window


def ask_api(
    spec: ModelSpec, settings: Settings, prompt: Prompt, effort: str | None, seconds: float, stop: threading.Event
) -> Completion:
    """Return the model's reply. Raises UsageError for what no retry can mend, and ModelError for the rest."""
    key = key_for(spec, settings)
    try:
        response = send(lambda client: _request(_new_model(spec, settings, client), prompt, effort), seconds, stop)
    except StatusError as error:
        raise error.explain(spec, key) from None
    except DrpError:
        raise
    except Exception as error:  # noqa: BLE001  a malformed reply raises whatever each vendor's library runs into
        raise _model_error(error, key) from None
    text, usage = response.text or "", response.usage
    return Completion(
        text=text,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost=price(spec, usage.input_tokens, usage.output_tokens),
        is_cut_off=response.finish_reason == "length",
    )


async def _request(model: "Model", prompt: Prompt, effort: str | None) -> "ModelResponse":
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
    options: Any = {"max_tokens": prompt.max_output_tokens, "timeout": 3600}
    if effort:
        options["openai_reasoning_effort"] = effort
    return await model_request(
        model, [message], model_settings=options, model_request_parameters=parameters, instrument=False
    )


def _new_model(spec: ModelSpec, settings: Settings, client: "httpx2.AsyncClient") -> "Model":
    """Return a pydantic-ai model for one call. Its connections belong to that call's event loop."""
    os.environ.update(PYDANTIC_AI_NO_BANNER="1", PYDANTIC_AI_NO_VERSION_CHECK="1")
    warnings.filterwarnings("ignore", module="pydantic_ai")
    access = {"api_key": key_for(spec, settings), "base_url": url_for(spec, settings), "http_client": client}
    with _import_lock:  # these libraries import parts of themselves on first use, which is not thread-safe
        model = _vendor_model(spec, access)
    if spec.provider != "gemini":  # whose library makes no retries
        cast(Any, model).client.max_retries = 0  # `send` makes them, and knows which are of no use
    return model


def _vendor_model(spec: ModelSpec, access: dict[str, Any]) -> "Model":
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


def _model_error(error: Exception, key: str) -> ModelError:
    from pydantic_ai.exceptions import ContentFilterError, ModelAPIError, UnexpectedModelBehavior

    if isinstance(error, ContentFilterError):
        return ModelError("it refused")
    if isinstance(error, ModelAPIError) and not isinstance(error, UnexpectedModelBehavior):
        return ModelError(f"it failed ({redact(error.message, {'KEY': key})})")
    return ModelError("its server's reply could not be read")
