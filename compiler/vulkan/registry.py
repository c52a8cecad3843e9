#!/usr/bin/env python3
"""Write the tables of registry.h from facts.txt and needs.txt: registry.py OUTPUT."""
import pathlib
import sys

from facts import read_choices, read_facts


def table(declaration: str, rows: list[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"    {{{row}}},\n" for row in rows) + "};\n"


def main(output: str) -> None:
    facts, choices = read_facts(), read_choices()
    if unknown := choices.needs.keys() - {item.name for item in facts.items.values()}:
        sys.exit(f"needs.txt names what facts.txt lacks: {' '.join(sorted(unknown))}")
    core = facts.features.pop(0)
    pathlib.Path(output).write_text(
        table("Item registry_items", [
            f'Kind::{kind}, {value if isinstance(value, int) else 0}, "{item.name}", '
            f'"{" ".join(choices.needs.get(item.name, item.needs))}"'
            for (kind, value), item in sorted(facts.items.items())])
        + table("FeatureStructure registry_features", [
            f'{number}, "{" ".join(features.providers)}", "{" ".join(features.members)}"'
            for number, features in sorted(facts.features.items())])
        + table("LateExtension registry_late_extensions", [
            f'"{name}", {minor}' for name, minor in sorted((facts.late | choices.late).items())])
        + f'constexpr std::string_view registry_core_features = "{" ".join(core.members)}";\n')


if __name__ == "__main__":
    main(sys.argv[1])
