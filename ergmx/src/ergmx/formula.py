"""Terms and constraints as Python objects: ``f.edges + f.nodematch("Grade", diff=True)``.

Any installed term or constraint is an attribute of this module, with ``_`` for a dot in its name.
"""

from ergmx_core.formula.objects import Expression, R, known_names, look_up

__all__ = ["Expression", "R"]

__getattr__ = look_up
__dir__ = known_names
