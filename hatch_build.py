"""Compiles the kernels beside their sources, for a wheel or for an editable install."""

import os
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension

_KERNELS = Extension(
    "*", ["mastering/engine/kernels/*.pyx"], extra_compile_args=["-O2", "-g0"] * (os.name != "nt")
)
_DIRECTIVES = {"cdivision": True, "initializedcheck": False, "show_performance_hints": False}


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        modules = cythonize(_KERNELS, build_dir="build", compiler_directives=_DIRECTIVES)
        package = Distribution({"ext_modules": modules, "packages": []})
        command = package.get_command_obj("build_ext")
        command.inplace, command.parallel = True, True
        command.ensure_finalized()
        command.run()
        compiled = (Path(command.get_ext_fullpath(each.name)) for each in modules)
        build_data["artifacts"] += [x.resolve().relative_to(self.root).as_posix() for x in compiled]
        build_data.update(infer_tag=True, pure_python=False)
