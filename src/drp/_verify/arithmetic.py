"""Evaluates the formulas of a derived claim, and checks their inputs and results against what is cited."""

import ast
import math
import operator
from collections.abc import Callable

from drp._text.quantities import agrees, quantities

_LONGEST = 200  # characters
_LARGEST_EXPONENT = 64
# These need no source: they count one thing, make a percentage, or convert a unit.
_CONSTANTS, _MOST_CONSTANTS = {1, 2, 7, 12, 24, 52, 60, 100, 365, 1000, 1024, 3600}, 2
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
}
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**", ",": ""})


class FormulaError(Exception):
    """A formula cannot be accepted. The message is a sentence for the writer."""


def evaluate_formula(formula: str, statement: str, given: str) -> str:
    """Return "formula = result". Raises FormulaError unless `given` has its inputs and `statement` its result."""
    formula = formula.partition("=")[0].strip()
    try:
        tree = ast.parse(formula[:_LONGEST].translate(_SIGNS), mode="eval").body
        result = _evaluate(tree)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError) as error:
        raise FormulaError("Its formula may hold only numbers, brackets and + - * / ^.") from error
    has_operator = any(isinstance(node, ast.BinOp) for node in ast.walk(tree))
    if len(formula) > _LONGEST or not math.isfinite(result) or not has_operator:
        raise FormulaError("Its formula has to be a short calculation with a finite result.")
    known = [abs(figure.value) for figure in quantities(given)]
    known += [abs(figure.value) / 100 for figure in quantities(given) if figure.kind == "percent"]
    inputs = [_evaluate(node) for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    unknown = [value for value in inputs if not any(math.isclose(value, other) for other in known)]
    if len(unknown) > _MOST_CONSTANTS or not _CONSTANTS.issuperset(unknown):
        raise FormulaError("Its formula has an input that neither the cited passages nor the question give.")
    spelt = f"{result:.6f}".rstrip("0").removesuffix(".")
    if not any(agrees(figure, quantities(spelt)[0]) for figure in quantities(statement)):
        raise FormulaError(f"Its formula gives {spelt}, which it does not say.")
    return f"{formula} = {spelt}"


def _evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as value):
            return float(value)
        case ast.UnaryOp(op=ast.USub()):
            return -_evaluate(node.operand)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            left, right = _evaluate(node.left), _evaluate(node.right)
            if not (isinstance(node.op, ast.Pow) and abs(right) > _LARGEST_EXPONENT):
                return _OPERATORS[type(node.op)](left, right)
    raise ValueError("not arithmetic")
