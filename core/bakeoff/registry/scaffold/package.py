"""A new plugin package, from the templates beside this file."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from bakeoff.errors import InputError
from bakeoff.registry.discovery import Registry, canonical, rival_kinds

_NAME = re.compile(r"[A-Za-z]([A-Za-z0-9_-]{0,58}[A-Za-z0-9])?")
_COMPARISONS = {
    "reducer": "classify digits -r {} -r covpca -c knn -k 5,20",
    "separator": "separate waves -s {} -s fastica",
    "classifier": "classify digits -r none -c {} -c knn",
    "metric": "classify digits -r none -c svm -c knn -m {} -m accuracy",
}


@dataclass(frozen=True)
class Package:
    kind: str
    name: str
    rival: str = ""  # the package that already offers this name

    @classmethod
    def named(cls, kind: str, name: str, registry: Registry) -> Self:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"A method cannot be called {name!r}. Use up to 60 ASCII letters, digits, - and _, starting "
                "with a letter and ending with a letter or digit, as in my-method."
            )
        package = cls(kind, name)
        for entry in registry.entries:
            owner = entry.origin.package
            if entry.origin.module.partition(".")[0] == package.module and owner != package.distribution:
                raise InputError(
                    f"Its module would replace {package.module}, of {owner}. Choose another name."
                )
        rivals = [e.origin.package for e in registry.matches(rival_kinds(kind), name)]
        return cls(kind, name, next((rival for rival in rivals if rival != package.distribution), ""))

    @property
    def distribution(self) -> str:
        return canonical(f"bakeoff-{self.name}")

    @property
    def folder(self) -> str:
        return f"bakeoff-{self.name}"

    @property
    def module(self) -> str:
        return self.distribution.replace("-", "_")

    @property
    def symbol(self) -> str:
        """The class or function. Its suffix keeps it clear of keywords and of the hook's own name."""
        words = self.module.split("_")[1:]
        if self.kind == "metric":
            return "_".join([*words, "score"])
        return "".join(word.capitalize() for word in (*words, self.kind))

    @property
    def spec(self) -> str:
        return f"{self.distribution}/{self.name}" if self.rival else self.name

    @property
    def comparison(self) -> str:
        return _COMPARISONS[self.kind].format(self.spec)

    @property
    def source(self) -> str:
        return f"src/{self.module}/__init__.py"

    def render(self, template: str) -> str:
        environment = Environment(
            loader=PackageLoader("bakeoff.registry.scaffold", "."),
            undefined=StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
        )
        return environment.get_template(f"{template}.jinja").render(package=self)

    def write(self, parent: Path) -> None:
        """Into a folder of its own, which must not exist."""
        texts = {
            "pyproject.toml": self.render("pyproject.toml"),
            "README.md": self.render("README.md"),
            self.source: self.render(f"{self.kind}.py"),
            f"tests/test_{self.module}.py": self.render("test.py"),
        }
        folder = parent / self.folder
        try:
            folder.mkdir()
        except FileExistsError:
            raise InputError(f"{folder} already exists, and is left as it is. Choose another name.") from None
        except OSError as error:
            raise InputError(f"Cannot create {folder}: {error.strerror}.") from error
        try:
            for name, text in texts.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
        except OSError as error:
            shutil.rmtree(folder, ignore_errors=True)
            raise InputError(f"Cannot write in {folder}: {error.strerror}.") from error
