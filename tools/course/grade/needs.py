"""Which of the book's statements some later code needs. The rest, such as figures, is not run."""

import ast
import functools
import re
import symtable
from collections.abc import Sequence
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

from tools.course.leaks import is_bare

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
Names = frozenset[str]


@dataclass(frozen=True)
class Statement:
    """A top-level statement, and what it does with the notebook's names."""

    source: str
    reads: Names
    binds: Names = frozenset()
    replaces: Names = frozenset()  # what it binds for certain
    deferred: Names = frozenset()  # what its functions read when they are called
    kind: type = ast.Expr
    bare: bool = False  # a function that does nothing but raise NotImplementedError


@functools.cache
def statements(code: str) -> tuple[Statement, ...]:
    """The statements of a cell. One that cannot be parsed is one, of the kind SyntaxError."""
    try:
        return tuple(map(_statement, ast.parse(TransformerManager().transform_cell(code)).body))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return (Statement(code, frozenset(), kind=SyntaxError),)


def _statement(node: ast.stmt) -> Statement:
    source = ast.unparse(node)
    table = symtable.symtable(source, "cell", "exec")
    symbols = table.get_symbols()
    binds = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    reads = {s.get_name() for s in symbols if s.is_referenced()}
    reads |= {
        inner.target.id
        for inner in ast.walk(node)
        if isinstance(inner, ast.AugAssign) and isinstance(inner.target, ast.Name)
    }
    if reads & {"get_ipython", "eval", "exec", "globals"}:  # a magic holds its code in a string
        reads |= set(re.findall(r"\w+", source.replace("\\n", " ")))
    replaces = binds if isinstance(node, (ast.Assign, *DEFINITIONS, *IMPORTS)) else set()
    deferred = _globals_inside(table)
    reads |= deferred
    if isinstance(node, ast.For | ast.With):
        reads, replaces = _block(node)
    return Statement(
        source,
        frozenset(reads),
        frozenset(binds),
        frozenset(replaces),
        frozenset(deferred),
        type(node),
        is_bare(node),
    )


def _block(node: ast.For | ast.With) -> tuple[set[str], set[str]]:
    """What a block reads before it has bound it itself, and what it binds."""
    children = list(ast.iter_child_nodes(node))
    head = [n for child in children if not isinstance(child, ast.stmt) for n in ast.walk(child)]
    names = [name for name in head if isinstance(name, ast.Name)]
    reads = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    for inner in (_statement(child) for child in children if isinstance(child, ast.stmt)):
        reads |= inner.reads - bound
        bound |= inner.replaces
    return reads, bound


def _globals_inside(table: symtable.SymbolTable) -> set[str]:
    found = set()
    for child in table.get_children():
        found |= {s.get_name() for s in child.get_symbols() if s.is_global()}
        found |= _globals_inside(child)
    return found


def needed(program: Sequence[tuple[Statement, bool]]) -> list[bool]:
    """For each statement, whether it must run for the sake of those that are paired with True.

    It must if it binds a name that is read later, or so much as reads one, since it may then
    change an array in place or move a random generator on.
    """
    behind: dict[str, Names] = {}  # what calling a name may read
    data: set[str] = set()  # names that hold neither a module, a function nor a class
    reach = []
    for statement, _ in program:
        reads = set(statement.reads)
        while more := {name for read in reads for name in behind.get(read, ())} - reads:
            reads |= more
        carried = statement.deferred | {name for name in statement.reads if behind.get(name)}
        behind |= dict.fromkeys(statement.binds, carried)
        defines = statement.kind in (*DEFINITIONS, *IMPORTS)
        reach.append((reads, set() if defines else reads & data))
        data = data - statement.binds if defines else data | statement.binds
    wanted: set[str] = set()
    keep = []
    for (statement, required), (reads, may_change) in zip(program[::-1], reach[::-1], strict=True):
        keep.append(required or bool(wanted & (statement.binds | may_change)))
        if keep[-1]:
            wanted = (wanted - statement.replaces) | reads
    return keep[::-1]
