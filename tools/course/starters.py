"""Telling a starter that is ready to hand out from one that holds some of its answer."""

import ast
import re

# A comment that is a return or an assignment, or a line of a docstring that is a return.
HIDDEN_CODE = re.compile(
    r"""(?m)(?:#|^[ \t"']*) *return\b.*[-+*/@(\[]|# *[\w\[\], ]+[-+*/]?=[^=]"""
)


def is_bare(node: ast.AST) -> bool:
    """Whether it is a function with a docstring at most, and `raise NotImplementedError`."""
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[ast.get_docstring(node) is not None :]
    return len(body) == 1 and _is_unwritten(body[0])


def _is_unwritten(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node)


def _functions(code: str) -> list[ast.FunctionDef]:
    return [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.FunctionDef)]


def leak(starter: str, solution: str) -> str:
    """How the starter may give its answer away, or nothing if it does not."""
    try:
        functions, solved = _functions(starter), _functions(solution)
    except SyntaxError as error:
        return f"or its solution is not plain Python: {error}."
    asked = [f for f in functions if any(map(_is_unwritten, ast.walk(f)))]
    if not asked:
        return "has no `raise NotImplementedError`, so it may hold the answer."
    for function in asked:
        if not is_bare(function):
            return (
                f"may hold the answer: {function.name} has code beside its `raise`. Leave only a "
                "docstring there, and put any code that you give in the task or another function."
            )
    names = {function.name for function in asked}
    given = [f for f in functions if f not in asked]
    if twice := [f.name for f in given if f.name in names and not f.col_offset]:
        return f"may hold the answer: it defines {twice[0]} twice."
    lines = starter.splitlines()
    for function in given:  # its code is meant to be seen, unless it is the solution's
        lines[function.lineno - 1 : function.end_lineno] = [""] * len(
            lines[function.lineno - 1 : function.end_lineno]
        )
    if code := HIDDEN_CODE.search("\n".join(lines)):
        return f"may hold the answer in a comment, at {code[0].strip()!r}. Remove or reword that."
    returns = [
        n for f in solved if f.name in names for n in ast.walk(f) if isinstance(n, ast.Return)
    ]
    for answer in (ast.unparse(node.value) for node in returns if node.value):
        if len(answer) > 12 and "".join(answer.split()) in "".join(starter.split()):
            return f"holds the solution's {answer!r}."
    return ""
