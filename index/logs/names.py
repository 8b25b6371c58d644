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
        name = implementation[1] + without_brackets(name) if ">::" in name else ""  # Rust's <Type as Trait>::method
    operator = regex(_OPERATOR).search(name) if "operator" in name else None
    if operator:
        name = regex(_OPERATOR).sub("operator", name)
    words = without_brackets(name.replace("decltype", "")).replace(" const::", "::").replace(" ::", "::").split()
    words = [word for word in words if word.strip("*&") not in ("", "const", "volatile", "noexcept")]
    name = words[-1].lstrip("*&`") if words else ""
    if closure := regex(_CLOSURE).search(name):
        name = name[: closure.start()]
    elif "::::" in name:
        name = name.partition("::::")[0]
    elif operator and name.endswith("operator"):
        name = name.removesuffix("operator") + operator[0]
    name = regex(r"(?:\.(?:cold|part|isra|constprop|llvm|lto_priv|localalias|\d+)\b|@).*").sub("", name).strip(":'")
    return name[:MAX_NAME] if name[:1].isalpha() or name.startswith(("_", "~")) else ""


def caller_key(function: str) -> str:
    """What stays the same when code moves between namespaces, or a platform prints no scope."""
    *scopes, name = function.split("::")
    if scopes and scopes[-1][:1].isupper() and _is_common(name):
        return f"{scopes[-1]}::{name}"
    return name


def _is_common(method: str) -> bool:
    return len(regex(r"[A-Z]+[a-z]*|[a-z]+").findall(method)) <= 2 or method in globs("frames", "common_methods")


def without_brackets(text: str) -> str:
    """Drops everything in brackets of any kind. An unclosed bracket runs to the end."""
    kept = []
    depth = 0
    for index, piece in enumerate(regex(r"([<(\[{]|(?<!-)>|[)\]}])").split(text)):
        if index % 2:
            depth = depth + 1 if piece in "<([{" else max(depth - 1, 0)
        elif not depth:
            kept.append(piece)
    return "".join(kept)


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
