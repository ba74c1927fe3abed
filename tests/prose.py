"""Holds the numbers in a page's prose to computed values. This runs in the page's kernel."""

import re
from decimal import Decimal

import numpy as np

NUMBER = r"\d+(?:(?:,|\{,\})\d{3}\b)*(?:\.\d+)?"
WORDS = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
]


def value(written):
    if written.lower() in WORDS:
        return Decimal(WORDS.index(written.lower()))
    return Decimal(re.sub(r"[{,}+]", "", written).replace("−", "-"))


class Prose:
    """`text` is what is to be checked. `known` is the page's code and its outputs."""

    def __init__(self, text, known):
        self.text, self.known = text, known
        self.quoted = set()

    def says(self, quote, *values):
        """The page holds `quote`, with each `#` in it a value rounded as the page rounds it."""
        __tracebackhide__ = True
        values = [float(v) for each in values for v in np.ravel(each)]
        assert quote.count("#") == len(values), f"{quote!r} is given {len(values)} values."
        slot = rf"((?<![\d.])[-−+]?{NUMBER}(?!\.?\d)|\b(?i:{'|'.join(WORDS)})\b)"
        matches = list(re.finditer(slot.join(map(re.escape, quote.split("#"))), self.text))
        assert matches, f"The page no longer says {quote!r}."
        for match in matches:
            for written, computed in zip(match.groups(), values, strict=True):
                half = 10.0 ** value(written).as_tuple().exponent / 2
                assert abs(float(value(written)) - computed) <= half * (1 + 1e-9), (
                    f"The page says {match[0]!r}, but {written} is really {computed:.10g}."
                )
            self.quoted.update(range(*match.span()))

    def require_all_checked(self):
        """Every number above 10, or with a decimal point, is in a quote or among those known."""
        __tracebackhide__ = True
        known = {value(number) for number in re.findall(NUMBER, self.known)}
        known |= {value(number) for number in re.findall(r"\d+(?:\.\d+)?", self.known)}
        loose = [
            f"{match[0]} in {self.text[max(0, match.start() - 30) : match.end() + 20]!r}"
            for match in re.finditer(rf"(?<![\w.]){NUMBER}", self.text)
            if ("." in match[0] or value(match[0]) > 10)
            and value(match[0]) not in known
            and not self.quoted.issuperset(range(*match.span()))
        ]
        assert not loose, "No cell prints these numbers, and no claim checks them:\n" + "\n".join(
            loose
        )
