"""Prints the term reference: python docs/generate_terms.py > docs/terms.md."""

from importlib import import_module

import ergmx
from ergmx_terms.plugin import FAMILIES

table = ergmx.terms(registry=ergmx.Registry("ergmx_terms"))
print("# Term reference\n")
print(
    "`docs/generate_terms.py` writes this from the declarations. `NULL` marks an optional argument."
)
for family in FAMILIES:
    module = import_module(f"ergmx_terms.{family}")
    source = f"ergmx_terms/src/ergmx_terms/{family.replace('.', '/')}.py"
    print(f"\n## {family.replace('.', ': ').capitalize()}\n\n{module.__doc__.strip()}\n")
    print(f"Source: [`{family}`](../{source}).")
    for term in sorted(module.TERMS, key=lambda term: term.name.lower()):
        row = table.loc[term.name]
        aliases = "".join(f" Also written `{alias}`." for alias in term.aliases)
        print(f"\n### `{row['usage']}`\n\n{row['help']}\n\nNetworks: {row['networks']}.{aliases}")
