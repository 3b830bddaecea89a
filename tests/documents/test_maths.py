import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drp._documents.maths import maths_text

VALUES = {"x": 2.0, "y": 3.0, "z": 7.0}


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"f < \frac n 3", "f < n/3"),
        (r"u = \frac{dx}{dt}", "u = dx/dt"),
        (r"3\frac{1}{2}", "3 1/2"),
        (r"2\frac{x}{y}", "2(x/y)"),
        (r"\frac{1}{2}3", "(1/2)3"),
        (r"\frac 1 {2RTT}", "1/(2RTT)"),
        (r"\frac{TF}{n}\frac{1}{DF}", "(TF/n)(1/DF)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\dfrac{T_{hot}}{T_{hot} - T_{cold}}", "T_(hot)/(T_(hot) - T_(cold))"),
        (r"x_\text{total}", "x_(total)"),
        (r"\frac{\text{heat out}}{\text{work in}}", "(heat out)/(work in)"),
        (r"x^{\frac12}", "x^(1/2)"),
        (r"x^\frac12", "x^(1/2)"),
        (r"\frac1n \sum_i x_i", "(1/n) ∑ᵢ xᵢ"),
        (r"\sqrt{x}y + \sqrt{x + y}", "√(x)y + √(x + y)"),
        (r"\sqrt[3]{x}", r"$\sqrt[3]{x}$"),
        (r"\frac{\hat{x}}{2}", r"$\frac{\hat{x}}{2}$"),
    ],
)
def test_a_formula_is_spelt_out_or_stays_tex(tex, text):
    assert maths_text(tex) == text


def combined(parts):
    """Formulas made of smaller ones, each as its TeX and its value."""
    return st.one_of(
        st.builds(lambda a, b: (rf"\frac{{{a[0]}}}{{{b[0]}}}", a[1] / b[1]), parts, parts),
        st.builds(lambda a, b: (f"({a[0]} + {b[0]})", a[1] + b[1]), parts, parts),
        st.builds(lambda a, b: (f"{a[0]}{b[0]}", a[1] * b[1]), parts, parts),
        st.builds(lambda a: (rf"\sqrt{{{a[0]}}}", a[1] ** 0.5), parts),
    )


def value_of(text):
    """The value that a reader gets, for whom things written side by side belong together."""
    text = re.sub(r"[xyz]+", lambda name: f"({'*'.join(name[0])})", text)
    text = re.sub(r"\)(?=[(√])", ")*", text).replace("√", "root")
    return eval(text, {"root": lambda value: value**0.5, **VALUES})


@given(st.recursive(st.sampled_from(list(VALUES.items())), combined, max_leaves=6))
def test_a_formula_spelt_out_keeps_its_value(formula):
    tex, value = formula
    text = maths_text(tex)
    assert text == f"${tex}$" or value_of(text) == pytest.approx(value)
