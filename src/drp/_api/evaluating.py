"""Runs golden questions."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from drp._api.request import Options, make_request
from drp._api.running import Callbacks, start
from drp._errors import UsageError
from drp._features.eval.figures import QUOTED_WORDS, score_run
from drp._features.eval.golden import GoldenSet
from drp._features.eval.history import Evaluation, evaluations_folder
from drp._models import Models
from drp._records import Progress, Source
from drp._settings import load_settings
from drp._sources.vault import Index
from drp._store import Store


def evaluate(golden_set: GoldenSet, given: Options, progress: Progress) -> Iterator[Evaluation]:
    """Run the questions, and after each one save and yield the evaluation so far."""
    options = _options_for(golden_set, given)
    request, settings = make_request(golden_set.questions[0].question, options), load_settings()
    if golden_set.has_phrases and request.vault:
        golden_set.check_notes(Path(request.vault))
    described = {"sources": ",".join(request.sources), **(request.models or {"model": "extractive"})}
    evaluation = Evaluation.begin(golden_set.path, described)
    with Store() as store:
        if request.vault and "vault" in request.sources:
            with closing(Index(Path(request.vault), settings, Models(settings, progress), progress)) as index:
                index.update(store.cited)
                index.embed_all()

        def read(source: Source) -> str:
            entry = golden_set.corpus.get(source.location)
            return entry.note if entry else store.document(source.digest).text

        for done, golden in enumerate(golden_set.questions, 1):
            progress("Running questions", done - 1, len(golden_set.questions))
            row = score_run(golden, start(golden.question, options, Callbacks()), golden_set, read)
            evaluation = evaluation.replace(rows=[*evaluation.rows, row], is_complete=done == len(golden_set.questions))
            evaluation.save()
            yield evaluation


def _options_for(golden_set: GoldenSet, given: Options) -> Options:
    """Return the options of a set's runs. A set with a corpus is searched in that, by default alone."""
    options: Options = {**given, "persist": False}
    if golden_set.has_phrases:
        # These figures are of the report that the vault's owner gets, so the caller and the length stay as they are.
        options["yes"] = True
    else:
        options |= {"caller": "tmf", "max_words": QUOTED_WORDS}
    if golden_set.has_phrases or golden_set.corpus:
        options["sources"] = given.get("sources") or "vault"
    if golden_set.corpus:
        if given.get("vault"):
            raise UsageError(f"{golden_set.path} has its own corpus.jsonl. Leave out --vault.")
        options["vault"] = golden_set.as_vault(evaluations_folder() / "vaults")
    return options
