"""The one HTTP client: address guard, robots.txt, rate limits, retries, a breaker, and limits on time and size."""

from drp._net.client import Client, Service
from drp._net.failures import NetError
from drp._net.transport import Reply

__all__ = ["Client", "NetError", "Reply", "Service"]
