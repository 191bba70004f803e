"""The Python package as lines of text. It is read, not imported, so no framework is needed."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2] / "python" / "hurstle"


def statements(module):
    return ast.parse((PACKAGE / f"{module.replace('.', '/')}.py").read_text()).body


def exported(module):
    assignments = (node for node in statements(module) if isinstance(node, ast.Assign))
    (names,) = (node.value for node in assignments if ast.unparse(node.targets[0]) == "__all__")
    return ast.literal_eval(names)


def definition(module, name):
    """Where `name` is defined, and how. The last of several overloads is the real one."""
    for node in reversed(statements(module)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return module, node
        if isinstance(node, ast.Assign) and ast.unparse(node) == f"{name} = _operators.{name}":
            return shared_operator(name)
        is_ours = isinstance(node, ast.ImportFrom) and node.module.startswith("hurstle.")
        if is_ours and name in (alias.name for alias in node.names):
            return definition(node.module.removeprefix("hurstle."), name)
    raise LookupError(f"{module} has no {name}")


def shared_operator(name):
    """A framework's module gives these as bound methods."""
    module, kind = definition("_operators.front", "Operators")
    (method,) = (node for node in kind.body if getattr(node, "name", None) == name)
    del (method.args.posonlyargs or method.args.args)[0]
    return module, method


def is_public(name):
    """How a class is pickled is its own affair: tests/stored holds it to old pickles."""
    is_hook = name in ("__getstate__", "__setstate__", "__reduce__")
    return not name.startswith("_") or (name.endswith("__") and not is_hook)


def signature(function):
    if "property" in map(ast.unparse, function.decorator_list):
        return ""
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"({ast.unparse(function.args)})"


def members(module, kind):
    """Fields, methods and attributes, with those that come from a private base."""
    for base in filter(lambda name: name.startswith("_"), map(ast.unparse, kind.bases)):
        yield from members(*definition(module, base))
    for node in kind.body:
        if isinstance(node, ast.AnnAssign) and is_public(node.target.id):
            yield node.target.id
        if isinstance(node, ast.FunctionDef) and is_public(node.name):
            yield node.name + signature(node)
    for node in ast.walk(kind):
        is_set = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if is_set and ast.unparse(node.value) == "self" and is_public(node.attr):
            yield node.attr


def lines():
    modules = [path.stem for path in PACKAGE.glob("*.py") if is_public(path.stem)]
    modules += [f"{path.parent.name}.__init__" for path in PACKAGE.glob("[!_]*/__init__.py")]
    for module in sorted(modules):
        prefix = f"hurstle.{module}".removesuffix(".__init__")
        for name in exported(module):
            home, node = definition(module, name)
            if isinstance(node, ast.FunctionDef):
                yield f"{prefix}.{name}{signature(node)}"
            else:
                yield from (f"{prefix}.{name}.{m}" for m in dict.fromkeys(members(home, node)))
