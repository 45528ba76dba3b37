"""Which plugins are in use, and what they declare."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import entry_points
from typing import Self

import pluggy

from ergmx_core import hookspecs
from ergmx_core.errors import PluginError
from ergmx_core.interfaces import Declaration

ENTRY_POINT_GROUP = "ergmx.plugins"


class Registry:
    """A set of plugins. A broken one is set aside in `failures`, and the others keep working."""

    def __init__(self, *plugins: object) -> None:
        self.manager = pluggy.PluginManager("ergmx")
        self.manager.add_hookspecs(hookspecs)
        self.failures: dict[str, Exception] = {}
        self._declared: dict[str, dict[str, Declaration]] = {}
        self._lock = threading.RLock()
        for plugin in plugins:
            self.register(plugin)

    @classmethod
    def installed(cls) -> Self:
        """A new registry of every plugin that has an entry point."""
        registry = cls()
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            try:
                registry.register(entry.load(), entry.name)
            except Exception as error:
                registry.failures[entry.name] = error
        return registry

    def register(self, plugin: object, name: str | None = None) -> None:
        with self._lock:
            self.manager.register(plugin, name)
            self._declared.clear()

    def declared(self, hook: str) -> Mapping[str, Declaration]:
        """All that the plugins return from a hook, by name and by alias."""
        with self._lock:
            if hook not in self._declared:
                self._declared[hook] = self._collect(hook)
            return self._declared[hook]

    def _collect(self, hook: str) -> dict[str, Declaration]:
        found: dict[str, Declaration] = {}
        for implementation in getattr(self.manager.hook, hook).get_hookimpls():
            plugin = implementation.plugin_name
            try:
                declarations = [replace(d, plugin=plugin) for d in implementation.function() or ()]
            except Exception as error:
                self.failures[plugin] = error
                continue
            for declaration in declarations:
                for name in (declaration.name, *declaration.aliases):
                    if name in found:
                        raise PluginError(
                            f"The plugins {found[name].plugin} and {plugin} both declare '{name}'. "
                            "Uninstall one, or pass a registry without it."
                        )
                    found[name] = declaration
        return found

    def failure_report(self) -> str:
        """Lines to add to a message that something was not found."""
        return "".join(
            f"\nThe plugin {name} failed to load: {error!r}"
            for name, error in self.failures.items()
        )

    @property
    def terms(self) -> Mapping[str, Declaration]:
        return self.declared("ergmx_terms")

    @property
    def constraints(self) -> Mapping[str, Declaration]:
        return self.declared("ergmx_constraints")

    @property
    def proposals(self) -> Mapping[str, Declaration]:
        return self.declared("ergmx_proposals")

    @property
    def distributions(self) -> Mapping[str, Declaration]:
        return self.declared("ergmx_distributions")

    @property
    def fitters(self) -> Mapping[str, Declaration]:
        return self.declared("ergmx_fitters")


@cache
def default_registry() -> Registry:
    """The registry used when none is passed: all the installed plugins."""
    return Registry.installed()
