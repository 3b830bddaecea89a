"""What a call costs, from the price list that genai-prices ships with. Nothing is fetched."""

from drp._llm.spec import ModelSpec

_PROVIDER_IDS = {"gemini": "google"}


def price(spec: ModelSpec, input_tokens: int, output_tokens: int) -> float | None:
    """Return the cost in US dollars, or None for a model whose price is unknown."""
    if spec.is_ollama_cloud:
        return None
    if spec.provider == "ollama":
        return 0.0
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        priced = calc_price(usage, spec.model, provider_id=_PROVIDER_IDS.get(spec.provider, spec.provider))
    except LookupError:
        return None
    return float(priced.total_price)
