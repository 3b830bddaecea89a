"""Checks a writer's inference: it may not add what its premises lack, or contradict one of them."""

from collections.abc import Sequence

from drp._errors import ModelUnavailableError
from drp._models import Models
from drp._records import Claim, Judgement
from drp._text.language import is_english
from drp._text.quantities import quantities
from drp._text.urls import ADDRESS
from drp._text.words import listed, term_set
from drp._verify.arithmetic import FormulaError, evaluate_formula
from drp._verify.checking import Checker, CitedText
from drp._verify.checking.entailment import infer_entailment
from drp._verify.checking.names import unknown_names, unknown_opener
from drp._verify.checking.roles import reversed_roles
from drp._verify.checking.rules import firm_figures, gives_figure, misquotations
from drp._verify.same_point import FOR_PREMISE, is_same_point, term_overlap
from drp._verify.vocabulary import Vocabulary

# An inference is refused if a premise contradicts it this surely, unless the premises together entail it.
_CONTRADICTED, _ENTAILED = 0.95, 0.5
_FEWEST_BORROWED = 2  # terms that have to come from a sentence about another name
# With no judge to read an inference, a fact that it adds shows only in its words.
_WORDS_OF_ADVICE = """pick choose prefer avoid recommend suit fit better best worth enough need want start keep try
    total together therefore instead otherwise unless simpler easier cheaper safer yes no come save spend pay
    less more fewer extra twice half double space per trust consider go get make"""


def check_inference(
    claim: Claim, cited_text: CitedText, asked: str, vocabulary: Vocabulary, checker: Checker, has_judge: bool
) -> tuple[Claim, Judgement]:
    """Return the claim, with a derived one's results worked out, and its verdict. One that passes is `unchecked`."""

    def refused(reason: str) -> tuple[Claim, Judgement]:
        return claim, Judgement(check="unsupported", reason=reason)

    given = f"{cited_text.text}\n{asked}"
    if not claim.reasoning:
        return refused("It does not give its basis.")
    if claim.kind == "derived":
        try:
            claim = claim.replace(reasoning=_calculation(claim, cited_text, given, vocabulary))
        except FormulaError as error:
            return refused(str(error))
        given = f"{given}\n{claim.reasoning}"
    said = f"{claim.in_full} {claim.reasoning}"
    if novelty := find_addition(said, given, vocabulary.text):
        return refused(f"It has {novelty} that the passages that it cites do not.")
    premises = [line.text for line in cited_text.lines]
    if _contradicts_premise(claim.in_full, premises, checker.models, is_derived=claim.kind == "derived"):
        return refused("It goes against a passage that it cites.")
    if _changes_subject(claim.in_full, cited_text, vocabulary):
        return refused("The passages that it cites say this of something else.")
    if not has_judge and (fault := _fault_in_wording(claim, cited_text, given, checker)):
        return refused(fault)
    reason = "It is the writer's own, and no source states it."
    return claim, Judgement(check="unchecked", reason=reason, premise=cited_text.premise(cited_text.lines))


def _fault_in_wording(claim: Claim, cited_text: CitedText, given: str, checker: Checker) -> str:
    """Return the fault of an inference that has words of its own, or a basis that its passages do not state."""
    if new := Vocabulary(f"{given} {_WORDS_OF_ADVICE}").new_words(claim.in_full):
        quoted = listed([f"“{word}”" for word in new], "or")
        return f"No passage that it cites has {quoted}. Keep to their words, or state less."
    if claim.kind == "derived":
        return ""
    basis = checker.check(claim.reasoning, cited_text)
    if basis.check in ("supported", "unchecked"):
        return ""
    return f"Its basis has to be something that the passages say. {basis.reason}"


def _calculation(claim: Claim, cited_text: CitedText, given: str, vocabulary: Vocabulary) -> str:
    """Return its formulas with their results, each of which the next may use. Raises FormulaError."""
    if lacking := vocabulary.names_lacking(claim.in_full, cited_text.text):
        raise FormulaError(f"The passages that it cites do not name {lacking[0]}.")
    if _only_changes_a_figure(claim.in_full, cited_text):
        raise FormulaError("It repeats a passage with another figure. Say what the result is a figure of.")
    worked: list[str] = []
    for formula in claim.reasoning.split(";"):
        results = [earlier.rpartition(" = ")[2] for earlier in worked]
        worked.append(evaluate_formula(formula, claim.in_full, "; ".join([given, *results])))
    return "; ".join(worked)


def _only_changes_a_figure(statement: str, cited_text: CitedText) -> bool:
    """Return whether it is a passage's sentence, word for word, but for its one figure."""
    if len(quantities(statement)) != 1:
        return False
    return any(firm_figures(line.text) and _wording(line.text) == _wording(statement) for line in cited_text.lines)


def _wording(text: str) -> set[str]:
    return {term for term in term_set(text) if not term[0].isdigit()}


def _changes_subject(statement: str, cited_text: CitedText, vocabulary: Vocabulary) -> bool:
    """Return whether all that it says of a name stands only in sentences about other names."""
    named = term_set(" ".join(vocabulary.names_in(statement)[:1]))
    said = term_set(statement) - named
    if not named or len(said) < _FEWEST_BORROWED:
        return False
    holders = [cited_text.premise([line]) for line in cited_text.lines if said <= term_set(line.text)]
    return bool(holders) and all(vocabulary.names_in(text) and not named <= term_set(text) for text in holders)


def find_addition(inference: str, premises: str, common: str = "") -> str:
    """Return the kind of thing that an inference adds to its premises, if any. `common` is more text on the subject."""
    if not all(gives_figure(premises, figure) for figure in firm_figures(inference)):
        return "a number"
    # Other languages put capitals on more than names.
    if is_english(inference) and _has_new_name(inference, premises, common):
        return "a name"
    if any(misquotations(inference, premises)):
        return "a quotation"
    return "an address" if has_new_address(inference, premises) else ""


def _has_new_name(inference: str, premises: str, common: str) -> bool:
    if any(unknown_names(inference, premises)) or unknown_opener(inference, premises):
        return True
    # Before a noun, a first word is a name if nobody else writes it with a small letter.
    opener = unknown_opener(inference, premises, before_any_word=True)
    return bool(common and opener) and opener.lower() not in common


def has_new_address(text: str, source: str) -> bool:
    return any(address[0].lower() not in source.lower() for address in ADDRESS.finditer(text))


def _contradicts_premise(inference: str, premises: Sequence[str], models: Models, is_derived: bool) -> bool:
    near = [premise for premise in premises if is_same_point(inference, premise, FOR_PREMISE)]
    if not (near and is_english(inference)):
        return False
    if any(reversed_roles(inference, near)):
        return True
    if is_derived:  # the model takes a figure that was worked out for a contradiction of its inputs
        return False
    near = sorted(near, key=lambda premise: -term_overlap(inference, premise))[:2]
    try:
        entailments = infer_entailment(models, [(premise, inference) for premise in [" ".join(near), *near]])
    except ModelUnavailableError:
        return False  # it is printed as an inference, which claims no check
    return entailments[0].entails < _ENTAILED and any(
        entailment.contradicts >= _CONTRADICTED for entailment in entailments
    )
