"""Every small change to a function: an operator, a comparison, an axis, a constant or a name."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
FUNCTIONS = {
    "mean": ["sum", "median"],
    "sum": ["mean"],
    "median": ["mean"],
    "max": ["min", "mean"],
    "min": ["max"],
    "maximum": ["minimum"],
    "minimum": ["maximum"],
    "argmin": ["argmax"],
    "argmax": ["argmin"],
    "log": ["log2", "log1p"],
    "log1p": ["log"],
    "exp": ["expm1"],
    "expm1": ["exp"],
    "abs": ["asarray", "square"],
    "sign": ["asarray"],
    "logaddexp": ["maximum"],
}


def mutants(function):
    """For each mutant of a function's syntax tree, its changed line and its whole source."""
    original = ast.unparse(function)
    parameters = [argument.arg for argument in function.args.args]
    found = {}
    for parent in list(ast.walk(function)):
        for field, held in list(ast.iter_fields(parent)):
            for index, node in enumerate(held if isinstance(held, list) else [held]):
                for changed in _changes(node, parameters):
                    many = isinstance(held, list)
                    new = [*held[:index], changed, *held[index + 1 :]] if many else changed
                    setattr(parent, field, new)
                    source = ast.unparse(function)
                    setattr(parent, field, held)
                    for old, line in zip(original.splitlines(), source.splitlines(), strict=True):
                        if line != old:
                            found[line.strip()] = source
    return found


def _changes(node, parameters):
    def but(**fields):
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.operator() | ast.cmpop():
            yield from (other() for other in OPERATORS.get(type(node), []))
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.MatMult()):
            yield from (but(left=node.right, right=node.left), node.left)
        case ast.BinOp():
            yield from (node.left, node.right)
        case ast.UnaryOp() | ast.Attribute(attr="T"):
            yield node.operand if isinstance(node, ast.UnaryOp) else node.value
        case ast.Constant(value=bool()):
            yield but(value=not node.value)
        case ast.Constant(value=int() | float()):
            yield from (ast.parse(f"{node.value + step:g}", mode="eval").body for step in (1, -1))
        case ast.Attribute():
            yield from (but(attr=other) for other in FUNCTIONS.get(node.attr, []))
        case ast.Name(ctx=ast.Load()):
            others = parameters if node.id in parameters else FUNCTIONS.get(node.id, [])
            yield from (but(id=other) for other in others)
        case ast.Call(keywords=[_, *_]):
            for keyword in node.keywords:
                yield but(keywords=[other for other in node.keywords if other is not keyword])
        case ast.Tuple(elts=[_, _], ctx=ast.Load()):
            yield but(elts=node.elts[::-1])
