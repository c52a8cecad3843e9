#!/usr/bin/env python3
"""Print the rows that facts.txt lacks or has wrong, and what core/vulkan_additions.h declares wrongly.

usage: check_facts.py [PREFIX...]

Each PREFIX, such as /usr, holds a vk.xml and a SPIR-V grammar. Those of $VULKAN_SDK and of the root that
`./dev unstable` makes are read too. A registry older than facts.txt need only be a part of it.
"""
import collections
import os
import pathlib
import re
import sys
import textwrap
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Iterator

from facts import FOLDER, NEVER, Choices, Facts, Features, Item, Key, read_choices, read_facts, shortened
from vk_xml import GRAMMAR, VK_XML, Registry, is_summary, members_of

ADDITIONS = FOLDER.parent.parent / "core/vulkan_additions.h"
DYNAMIC_STATE_3 = "VK_EXT_extended_dynamic_state3"


def row(left: Iterable[str], right: Iterable[str]) -> str:
    text = " ".join(left) + ":" + "".join(f" {shortened(word)}" for word in right)
    return textwrap.fill(text, 120, subsequent_indent="  ")


def expected_items(registry: Registry, facts: Facts) -> dict[Key, Item]:
    """Of the structures, only those that Fossilize stores matter, and no registry says which they are."""
    items = {key: item for key, item in registry.items.items() if key[0] != "Structure" or key in facts.items}
    # That extension has a feature for each of its states, named after it.
    members = next(entry.members for entry in registry.features.values() if DYNAMIC_STATE_3 in entry.providers)
    by_letters = {member.removeprefix("extendedDynamicState3").lower(): member for member in members}
    for key, item in items.items():
        if key[0] == "DynamicState" and DYNAMIC_STATE_3 in item.needs:
            items[key] = Item(item.name, [by_letters["".join(item.name.split("_")[3:-1]).lower()]])
    return items


def expected_features(registry: Registry, items: dict[Key, Item], choices: Choices) -> dict[int, Features]:
    needed = choices.used | {name for item in items.values() for need in choices.needs.get(item.name, item.needs)
                             for name in need.split("+") if not name.startswith("VK_VERSION")}
    elsewhere = {name for number, entry in registry.features.items() if not is_summary(number)
                 for name in entry.members}
    return {number: entry for number, entry in registry.features.items()
            if (needed - elsewhere if is_summary(number) else needed).intersection(entry.providers + entry.members)
            and choices.unused.isdisjoint(entry.members)}


def item_rows(kind: str, items: dict[Key, Item], prefix: str) -> Iterator[str]:
    is_flag = kind.endswith("Flag") or kind == "Stage"
    groups: dict[tuple[str, ...], list[str]] = collections.defaultdict(list)
    following: dict[tuple[str, ...], int] = {}
    for (_, value), item in sorted(entry for entry in items.items() if entry[0][0] == kind):
        needs = tuple(item.needs)
        if isinstance(value, int):
            if following.get(needs) != value:
                groups[needs].append(hex(value) if is_flag else str(value))
            following[needs] = value * 2 if is_flag else value + 1
        groups[needs].append(item.name.removeprefix(prefix))
    return (row(words, needs) for needs, words in groups.items())


def missing_rows(registry: Registry, facts: Facts, choices: Choices) -> list[str]:
    """Under their sections' headings, to take the place of any rows with the same values."""
    is_older = registry.release < facts.release
    items = expected_items(registry, facts)

    def has_item(key: Key) -> bool:
        ours = facts.items.get(key)
        if ours is None or (registry.keys.get(ours.name) != key and (ours.name in registry.keys or not is_older)):
            return False
        # Later releases add ways to have a thing, and now and then withdraw a mistaken one.
        return is_older or set(ours.needs) == set(items[key].needs)

    def has_features(number: int, theirs: Features) -> bool:
        ours = facts.features.get(number)
        if ours is None:
            return is_older
        if is_older:
            return ours.members[:len(theirs.members)] == theirs.members
        return ours.members == theirs.members and set(ours.providers) == set(theirs.providers)

    wrong = {key: item for key, item in items.items() if not has_item(key)}
    sections = {kind: list(item_rows(kind, wrong, facts.prefixes.get(kind, ""))) for kind, _ in sorted(wrong)}
    features = expected_features(registry, items, choices) | {
        number: entry for number, entry in registry.features.items() if number in facts.features}
    sections["Features"] = [row([str(number), *map(shortened, entry.providers)], entry.members)
                            for number, entry in sorted(features.items()) if not has_features(number, entry)]
    late = registry.late_extensions()
    by_minor = collections.defaultdict(list)
    for name in sorted([] if is_older else late.keys() | facts.late.keys()):
        if late.get(name, 0) != facts.late.get(name, 0):
            by_minor[late.get(name, 0)].append(name)
    sections["Extensions"] = [row(["never" if minor == NEVER else f"1.{minor}"], names)
                              for minor, names in sorted(by_minor.items())]
    return [line for name, rows in sections.items() if rows
            for line in ["[" + f"{name} {facts.prefixes.get(name, '')}".strip() + "]", *rows]]


def layout_of(declarations: Iterable[str], registry: Registry) -> list[tuple[str, str]]:
    """Each member's name, and as much of its type as decides where it lies."""
    members = []
    for declaration in declarations:
        element, names = declaration.replace("const ", "").replace("*", " *").split(maxsplit=1)
        is_wide = "*" in names or element in ("VkDeviceSize", "size_t") or re.search(r"64|Flags2", element)
        shape = "8 bytes" if is_wide else element if element in registry.structs else "4 bytes"
        members += [(name, shape) for name in re.findall(r"\b[a-zA-Z]\w*", names)]
    return members


def declaration_of(member: ET.Element) -> str:
    pointer = "*" if "*" in "".join(part.tail or "" for part in member) else ""
    return f"{member.findtext('type')}{pointer} {member.findtext('name')}"


def wrong_additions(registry: Registry, header: str, is_older: bool) -> list[str]:
    header = re.sub(r"//.*", "", header)
    wrong = [name for name, number in re.findall(r"\b(VK_\w+)\s*=\s*(?:static_cast<\w+>\()?(\d[\w']*)", header)
             if (name in registry.values or not is_older)
             and registry.values.get(name) != int(number.replace("'", ""), 0)]
    for name, body in re.findall(r"(?:struct|union) (Vk\w+) \{(.*?)\};", header, re.DOTALL):
        theirs = registry.structs.get(name)
        if theirs is not None:
            theirs = registry.structs[theirs.get("alias", name)]
        ours = layout_of(filter(str.strip, body.split(";")), registry)
        if not is_older if theirs is None else ours != layout_of(map(declaration_of, members_of(theirs)), registry):
            wrong.append(name)
    return [f"# {ADDITIONS.name} differs on {name}" for name in wrong]


def main(given: list[str]) -> int:
    unstable = os.environ.get("FOSSILSTAT_UNSTABLE_ROOT", "/var/cache/fossilstat-unstable") + "/usr"
    others = [name for name in (unstable, os.environ.get("VULKAN_SDK"))
              if name and all(os.path.exists(f"{name}/{file}") for file in (VK_XML, GRAMMAR))]
    facts, choices, status = read_facts(), read_choices(), 0
    for prefix in (given or ["/usr"]) + others:
        try:
            registry = Registry(pathlib.Path(prefix))
        except OSError as error:
            sys.exit(f"cannot read {error.filename}: install Vulkan's and SPIR-V's headers, or name their prefix")
        lines = (missing_rows(registry, facts, choices)
                 + wrong_additions(registry, ADDITIONS.read_text(), registry.release < facts.release))
        print(f"# {prefix} has release {registry.release}, {'which differs' if lines else 'and agrees'}", *lines,
              sep="\n")
        status |= bool(lines)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
