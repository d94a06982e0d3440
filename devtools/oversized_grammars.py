"""Texts that pass a limit, each in its own way."""

from sgsandbox.grammar import limits


def _doubling(form):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {form.format(f'*a{n - 1}')}\n" for n in range(1, 30))


OVERSIZED = {
    "bytes": "# " + "x" * limits.FILE_BYTES,
    "values": "start: [" + "a," * 900_000 + "]",
    "nesting": "name: " + "[" * 500_000,
    "aliases": _doubling("[{0}, {0}]"),
    "merges": _doubling("{{<<: [{0}, {0}]}}"),
    "self-reference": "name: &a [*a]",
    "nesting by alias": "a0: &a0 1\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 99)),
    "extends": "templates:\n  a: {rules: {produce: ["
    + "a," * 9000
    + "]}}\n"
    + "".join(f"  t{n}: {{extends: a}}\n" for n in range(400)),
    "templates": "templates: [" + ",".join(f"t{n}" for n in range(50_000)) + "]",
    "mistakes": "templates: [a]\nstart: [" + ",".join(f"t{n}" for n in range(limits.VALUES - 99)) + "]",
    "formula": "templates: {a: {size: '" + "(1 < " * 40 + "age" + " < 2)" * 40 + "'}}",
    "formulas": "templates: [a]\nstart: [" + ("{template: a, scale: " + "index+" * 80 + "1},") * 3900 + "]",
    "digits": "seed: " + "9" * 1_000_000,
    "grid": "templates: [a]\nstart: {template: a, grid: [1e7, 1e7, 1e7]}",
}
