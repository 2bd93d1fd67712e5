"""Imports a plugin's file, and reads its class for plugins/python/descriptor.c."""

import importlib
import inspect
import os
import sys
from types import ModuleType
from typing import Any

from ._adapter import Adapter, locate, tell
from ._kinds import Classifier, Combiner, Evaluator, Featurizer, Plugin, Preprocessor, Step
from ._options import Option

# As in LkKind, LkFlow and LkPluginFlags.
KINDS = [Preprocessor, Featurizer, Classifier, Combiner, Evaluator]
FLOWS = {"text": 1, "rows": 2, "sequences": 4, "scores": 8, "models": 16}
FLAGS = {"ignores_context": 4, "reads_unseen": 8}

# The parts of wrap_shape(), as the attributes that they become.
SHAPE = ["_shape", "unit", "labels", "input_columns", "member_names", "member_labels"]


def invalid(fault: str) -> Exception:
    return TypeError(f"is not a valid plugin: {fault}")


def forget_modules_in(folder: str) -> None:
    """Makes Python read again the sources that it has imported from a folder."""
    for name, module in list(sys.modules.items()):
        stem = os.path.join(folder, *name.split("."))
        file = vars(module).get("__file__") if type(module) is ModuleType else None
        if file in (f"{stem}.py", os.path.join(stem, "__init__.py")):
            del sys.modules[name]
    importlib.invalidate_caches()


def run_file(path: str, name: str) -> ModuleType:
    """Always from the source, and under a name that hides no other module."""
    module = ModuleType(f"lidkit_plugin_{name}")
    module.__file__ = path
    if getattr(sys.modules.get(module.__name__), "__file__", None) == path:  # and has been edited
        forget_modules_in(os.path.dirname(path))
    sys.modules[module.__name__] = module
    if os.path.dirname(path) not in sys.path:
        sys.path.append(os.path.dirname(path))
    try:
        with open(path, "rb") as source:
            exec(compile(source.read(), path, "exec"), vars(module))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        where = f" in {sys.executable}" if isinstance(error, ModuleNotFoundError) else ""
        place = locate(error, path) or path
        raise ImportError(f"cannot be imported: {place}: {tell(error)}{where}") from None
    return module


def find_class(module: ModuleType) -> Any:
    """The one plugin that the file defines, apart from any that it derives from."""
    classes = {value for value in vars(module).values() if inspect.isclass(value)}
    own = [one for one in classes if one.__module__ == module.__name__ and Plugin in one.__mro__]
    leaves: Any = [one for one in own if not any(one in other.__mro__[1:] for other in own)]
    if len(leaves) != 1:
        kinds = ", ".join(kind.__name__ for kind in KINDS)
        raise invalid(f"it must define one subclass of any of {kinds}, and has {len(leaves)}")
    if missing := sorted(leaves[0].__abstractmethods__):
        raise invalid(f"{leaves[0].__name__} needs the method `{missing[0]}`")
    return leaves[0]


def flow_bits(attribute: str, flows: str | tuple[str, ...]) -> int:
    names = {flows} if isinstance(flows, str) else set(flows)
    if unknown := names - set(FLOWS):
        raise invalid(f"`{attribute}` has {unknown.pop()!r}, which is none of {', '.join(FLOWS)}")
    return sum(FLOWS[name] for name in names)


class Definition:
    """A plugin's class, with the fields of its descriptor."""

    def __init__(self, path: str, name: str) -> None:
        self.path = path
        self.plugin_class = own = find_class(run_file(path, name))
        kind = [kind for kind in KINDS if issubclass(own, kind)][-1]
        members = {key: value for base in own.__mro__[::-1] for key, value in vars(base).items()}
        self.options = {key: value for key, value in members.items() if isinstance(value, Option)}
        if taken := sorted(self.options.keys() & {*SHAPE, "state", *dir(kind)}):
            raise invalid(f"its option '{taken[0]}' has a name that the class keeps for itself")
        if not (own.__doc__ or "").strip():
            raise invalid(f"{own.__name__} needs a docstring, whose first line is its summary")

        def defines(method: str) -> bool:
            return getattr(own, method, None) is not getattr(kind, method, None)

        is_step = issubclass(own, Step)
        self.descriptor = (
            KINDS.index(kind),
            name,
            own.__doc__.strip().splitlines()[0].removesuffix("."),
            own.version and str(own.version),
            flow_bits("takes", own.takes) if is_step else 0,
            flow_bits("gives", own.gives) if kind is Featurizer else 0,
            sum(bit for flag, bit in FLAGS.items() if hasattr(kind, flag) and getattr(own, flag)),
            own.thread_safe,
            [option.row(key) for key, option in self.options.items()],
            tuple(map(defines, ["check", "fit", "explain", "name_column"])),
        )

    def new_adapter(self, parsed: list[object], shape: tuple[object, ...] | None) -> Adapter:
        """There is no shape yet for `check`."""
        options = zip(self.options.items(), parsed, strict=True)
        attributes = {key: option.read(value) for (key, option), value in options}
        attributes.update(zip(SHAPE, shape or (), strict=False))
        return Adapter(self.plugin_class, self.path, attributes)
