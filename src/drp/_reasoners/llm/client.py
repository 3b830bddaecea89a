"""Puts a task to a model: within its window and the budget, once for each run, and with one retry."""

import json
import math
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from drp._errors import BudgetError, ModelError
from drp._llm.budget import Budget, Spent, Stage
from drp._llm.completion import Completion, Prompt
from drp._llm.failures import RejectedError
from drp._llm.model import LanguageModel, tokens_in
from drp._llm.prices import price
from drp._reasoners.llm.instructions import load_instructions
from drp._reasoners.llm.replies import ModelReply, read_reply, schema_of
from drp._records import digest

T = TypeVar("T")
R = TypeVar("R", bound=ModelReply)
Role = Literal["plan", "read", "write"]
# Given a step's name and inputs, its recorded output, or else that of the function.
Step = Callable[[str, object, Callable[[], Completion]], Completion]

_LEAST_ROOM = 250  # tokens of material, or of reply, below which a call is not worth making
_REPLY_SHARE = 0.4  # of a window or a budget that is too small for the whole task
# For a model that has spent a whole reply on thinking: its tokens for that, and the reply's share.
_RAISED_THINKING, _RAISED_SHARE = 12_000, 0.6
_FRAMING = 60  # tokens of a chat template, and of the hint that a retry adds
_GIVE_UP_AFTER = 3  # tasks in a row that failed, after which a model is left alone for the rest of the research
_RETRY_HINT = "Your last reply could not be used, because {}. Reply with one complete JSON object in the form given."


@dataclass(frozen=True)
class Task:
    """One kind of call to a model."""

    name: str  # of its instructions
    role: Role
    material: int  # the most tokens that it is worth reading
    reply: int  # and writing
    stage: Stage = "research"


class UnusableError(Exception):
    """A reply is well formed and still of no use. The message finishes "because ..."."""


class _CutOffError(UnusableError):
    """The reply began, and reached the cap before its end."""


class LLMClient:
    """Puts tasks to a run's models, each to the model that has its role."""

    def __init__(
        self,
        models: Mapping[str, LanguageModel],
        budget: Budget,
        step: Step,
        stop: threading.Event,
        warn: Callable[[str], None],
    ) -> None:
        self._models, self._budget, self._step, self._stop, self._warn = models, budget, step, stop, warn
        self._instructions, self._lock = load_instructions(), threading.Lock()
        self._failed_in_a_row = Counter[str]()
        self._raised = set[str]()  # the models whose cap was raised
        self.calls = 0  # replayed ones too, so that a resumed run rations them as the first did
        self.failures: list[tuple[str, str]] = []  # task and reason

    @property
    def identity(self) -> str:
        """A digest of the instructions and the models."""
        return digest(json.dumps([self._instructions, {role: str(m.spec) for role, m in self._models.items()}]))

    def window(self, role: Role) -> int:
        """Return the context window of the role's model in tokens, or 0 if no model has the role."""
        model = self._models.get(role)
        return model.window if model else 0

    def ask(self, task: Task, material: Callable[[int], str], form: type[R], use: Callable[[R], T]) -> T | None:
        """Return what `use` makes of the model's reply; None if no model has the role, or if it failed twice.

        `material` returns the text of the prompt, given the tokens that it may take. `use` may raise UnusableError.
        """
        if not (model := self._models.get(task.role)):
            return None
        name, fault, retry_hint, scale = str(model.spec), "", "", 1.0
        if task.stage == "research" and self._failed_in_a_row[name] >= _GIVE_UP_AFTER:
            self._fail(task, f"{name} kept failing")
            return None
        for _ in range(2):
            try:
                outcome = use(self._reply(task, model, material, form, retry_hint, scale))
            except BudgetError as error:
                self._fail(task, str(error))
                return None
            except (UnusableError, ModelError) as error:
                fault = str(error)
                # A server's error is nothing that the model could mend, so the model is not told of it.
                retry_hint = _RETRY_HINT.format(fault) if isinstance(error, UnusableError) else ""
                scale = 0.5 if isinstance(error, RejectedError | _CutOffError) else 1.0
            else:
                self._failed_in_a_row[name] = 0
                return outcome
        self._failed_in_a_row[name] += 1
        self._fail(task, f"{name}: {fault}")
        return None

    def _reply(
        self,
        task: Task,
        model: LanguageModel,
        material: Callable[[int], str],
        form: type[R],
        retry_hint: str,
        scale: float,
    ) -> R:
        try:
            completion = self._complete(
                task, model, self._prompt(task, model, material, form, retry_hint, scale, math.inf)
            )
        except BudgetError:
            # The whole prompt is tried first, since the journal may have its reply. Only writing is worth shrinking.
            if task.stage == "research":
                raise
            affordable = self._affordable(model)
            completion = self._complete(
                task, model, self._prompt(task, model, material, form, retry_hint, scale, affordable)
            )
        if completion.is_cut_off and "{" not in completion.text:
            self._raised.add(str(model.spec))
            raise ModelError(
                "it used up its reply on thinking; raise reply_tokens and context_tokens, or lower reasoning_effort"
            )
        if completion.is_cut_off:
            raise _CutOffError("it was cut off for being too long")
        if (reply := read_reply(completion.text, form)) is None:
            raise UnusableError("it was a refusal, or not the JSON asked for")
        return reply

    def _affordable(self, model: LanguageModel) -> float:
        """Return the tokens that the budget has left for one call to write."""
        rate = (price(model.spec, 600, 400) or 0) / 1000  # a token's price, at a usual mix of input and output
        tokens = self._budget.tokens_left("writing") - model.overhead
        if not rate:
            return tokens
        return min(tokens, self._budget.cost_left("writing") / rate * 0.9)  # with a margin for another mix

    def _prompt(
        self,
        task: Task,
        model: LanguageModel,
        material: Callable[[int], str],
        form: type[ModelReply],
        retry_hint: str,
        scale: float,
        affordable: float,
    ) -> Prompt:
        """Return a prompt that fits the window and the `affordable` tokens. `scale` shrinks its material further."""
        instructions, schema = self._instructions[task.name], schema_of(form)
        # A local server turns the schema into a grammar, which takes no room in its window.
        fixed = tokens_in(instructions) + _FRAMING
        room = min(model.window - fixed, affordable - fixed - _schema_tokens(schema))
        reply = self._reply_cap(task, model, room)
        wanted = int(min(task.material, room - reply) * scale)
        has_room = min(reply, wanted) >= min(_LEAST_ROOM, task.reply)
        text = material(wanted) if has_room else ""
        if not has_room or tokens_in(text) > room - reply:
            if affordable < model.window:
                raise BudgetError(f"the {min(self._budget.reached, default='token')} budget was reached")
            raise UnusableError("the task does not fit its context window")
        if retry_hint:
            text += f"\n\n{retry_hint}"
        return Prompt(instructions=instructions, text=text, reply_schema=schema, max_output_tokens=reply)

    def _reply_cap(self, task: Task, model: LanguageModel, room: float) -> int:
        """Return the most tokens that the model may write, its thinking included."""
        if str(model.spec) in self._raised:
            thinking, share = _RAISED_THINKING, _RAISED_SHARE
        else:
            thinking, share = model.thinking, _REPLY_SHARE
        return int(min(model.reply_tokens or task.reply + thinking, room * share))

    def _complete(self, task: Task, model: LanguageModel, prompt: Prompt) -> Completion:
        budget = self._budget
        sent = tokens_in(prompt.instructions + prompt.text) + _schema_tokens(prompt.reply_schema) + model.overhead
        at_most = Spent(input_tokens=sent, output_tokens=prompt.max_output_tokens)
        at_most = at_most.replace(cost=price(model.spec, sent, prompt.max_output_tokens) or 0.0)

        def call() -> Completion:
            seconds, cost = budget.seconds_left(task.stage), budget.cost_left(task.stage)
            completion = model.complete(prompt, seconds, self._stop, cost if cost < math.inf else None)
            if not completion.input_tokens:  # a server that does not count
                return completion.replace(input_tokens=sent, output_tokens=tokens_in(completion.text))
            return completion

        name = str(model.spec)
        completion = self._step(
            f"{task.name}, by {name}", [name, prompt], lambda: budget.spend(name, at_most, call, task.stage)
        )
        with self._lock:
            self.calls += 1
        return completion

    def _fail(self, task: Task, reason: str) -> None:
        with self._lock:
            is_new = (task.name, reason) not in self.failures
            self.failures.append((task.name, reason))
        if is_new:
            self._warn(f"The step “{task.name}” goes on without the language model: {reason}.")


def _schema_tokens(schema: Any) -> int:
    return tokens_in(json.dumps(schema))


def fitting(blocks: Sequence[str], tokens: int) -> list[int]:
    """Return the numbers of the blocks that fit, the earlier ones first."""
    kept = []
    for number, block in enumerate(blocks):
        if (size := tokens_in(block) + 1) <= tokens:
            tokens -= size
            kept.append(number)
    return kept


def with_blocks(head: str, blocks: Sequence[str]) -> Callable[[int], str]:
    """Return the material that is a head, and as many of the blocks as there is room for."""
    return lambda tokens: "\n\n".join([head, *(blocks[n] for n in fitting(blocks, tokens - tokens_in(head)))])
