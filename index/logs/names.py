"""Reduces a function, however a platform prints it, to its qualified name."""

from functools import lru_cache

from index.logs.rulebook import globs, regex

MAX_NAME = 300
MAX_MANGLED = 1000
MAX_BACK_REFERENCES = 16  # each can double the length of the demangled name

_ANONYMOUS = ("(anonymous namespace)::", "`anonymous namespace'::", "`anonymous-namespace'::", "{anonymous}::")
_OPERATOR = r"\boperator ?(?:\(\)|\[\]|->\*?|<=>|<<=?|>>=?|[<>]=?|[-+*/%^&|!=~,]{1,2}|(?:new|delete|bool)\b)"
_CLOSURE = (
    r"(?:^|::)(?:\$_\d|'lambda|'unnamed|lambda\b|anon\b|closure\b|expr_fn|fn_?\d|`\d+'"  # lambdas and closures
    r"|h[0-9a-f]{12}|h\d{6}|_[0-9a-f]{12}|v\d+\.\d)"  # rustc's hashes and versions
)
_RUST_ESCAPES = {"$LT$": "<", "$GT$": ">", "$LP$": "(", "$RP$": ")", "..": "::", "$u20$": " ", "__extensions__::": ""}


@lru_cache(maxsize=16384)
def function_name(printed: str) -> str:
    """Without return type, templates, parameters or clone suffix. A lambda is named after the function it is in."""
    name = _demangled(printed.strip())
    for anonymous in _ANONYMOUS:
        name = name.replace(anonymous, "")
    if "$" in name or "__ext" in name:
        for escape, character in _RUST_ESCAPES.items():
            name = name.replace(escape, character)
    if name.startswith(("vtable for", "typeinfo ", "<signal", "<module>")):
        return name[:MAX_NAME]
    if name.startswith("<") and (implementation := regex(r"<&?(?:mut |dyn )?([\w:]+)").match(name)):
        name = (
            implementation[1] + without_brackets(name) if ">::" in name and "<lambda" not in name else ""
        )  # Rust's <Type as Trait>::method
    operator = regex(_OPERATOR).search(name) if "operator" in name else None
    if operator:
        name = regex(_OPERATOR).sub("operator", name)
    name = _declared_name(name)
    if closure := regex(_CLOSURE).search(name):
        name = name[: closure.start()]
    elif "::::" in name:
        name = name.partition("::::")[0]
    elif operator and name.endswith("operator"):
        name = name.removesuffix("operator") + operator[0]
    name = regex(r"(?:\.(?:cold|part|isra|constprop|llvm|lto_priv|localalias|\d+)\b|@).*").sub("", name).strip(":'")
    return name[:MAX_NAME] if regex(r"(?:[^\W\d]|~)[^/\\]*").fullmatch(name) else ""


def _declared_name(declaration: str) -> str:
    """The word before the parameters, or else the last word."""
    flat = without_brackets(regex(r"decltype ?|__attribute__").sub("_ ", declaration), parentheses="\0")
    flat = flat.replace("\0 const::", "::").replace("\0::", "::").replace(" ::", "::")
    named = regex(r"(?<!\b_)(?<!\bvoid)(?<=[\w$':]) ?\0").search(flat)
    words = [word for word in flat[: named.start() if named else None].replace("\0", " ").split() if word != "const"]
    return words[-1].strip("*&`") if words else ""


@lru_cache(maxsize=16384)
def caller_key(function: str) -> str:
    """What stays the same when code moves between namespaces, or a platform prints no scope."""
    *scopes, name = function.split("::")
    if scopes and scopes[-1][:1].isupper() and (needs_its_class(name) or scopes[-1].endswith("Op")):
        return f"{scopes[-1].partition('.')[0]}::{name}"
    return name


def needs_its_class(method: str) -> bool:
    return bool(regex(r"[A-Z]?[a-z]+").fullmatch(method)) or method in globs("frames", "common_methods")


def without_brackets(text: str, parentheses: str = "") -> str:
    """Drops everything in brackets, and leaves `parentheses` for each round pair. An unclosed one runs to the end."""
    kept = []
    depth = 0
    for index, piece in enumerate(regex(r"([<(\[{]|(?<!-)>|[)\]}])").split(text)):
        if not depth and (piece == "(" or not index % 2):
            kept.append(parentheses if index % 2 else piece)
        if index % 2:
            depth = depth + 1 if piece in "<([{" else max(depth - 1, 0)
    return "".join(kept)


def folded_pass(name: str) -> str:
    """The same for `ConvertFooPass` and `convert-foo`."""
    return regex(r"[^a-z0-9]|pass$").sub("", name.lower())


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def tool_name(path: str) -> str:
    """`/usr/bin/opt-17` and `opt.exe` are both `opt`."""
    name = base_name(path.strip("\"'`"))[:100]
    return regex(r"(?:-\d[\d.]*|-trunk)?(?:\.exe|\.EXE)?$").sub("", name, count=1)


def _demangled(symbol: str) -> str:
    if not symbol.startswith(("_Z", "__Z", "ZN", "_RN", "?")):
        return symbol
    mangled = symbol.partition(" ")[0].partition("(")[0]
    if len(mangled) > MAX_MANGLED or len(regex(r"[STB]\w{0,2}_|[@V]\d").findall(mangled)) > MAX_BACK_REFERENCES:
        return ""
    import pycxxfilt

    try:
        return pycxxfilt.demangle(mangled if mangled[0] == "?" else f"_{mangled.lstrip('_')}") or ""
    except ValueError:
        return ""
