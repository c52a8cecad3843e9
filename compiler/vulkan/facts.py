"""Reads facts.txt and needs.txt, whose notation is described at their tops."""
import dataclasses
import pathlib
import re
from collections.abc import Iterator

FOLDER = pathlib.Path(__file__).parent
NEVER = 99  # the minor version of an extension that needs a window

Key = tuple[str, int | str]  # a Kind and a value; for a SPIR-V extension, its name


@dataclasses.dataclass
class Item:
    name: str
    needs: list[str]  # alternatives


@dataclasses.dataclass
class Features:
    providers: list[str]
    members: list[str]


@dataclasses.dataclass
class Facts:
    release: int = 0  # of Vulkan's registry
    prefixes: dict[str, str] = dataclasses.field(default_factory=dict)  # by Kind
    items: dict[Key, Item] = dataclasses.field(default_factory=dict)
    features: dict[int, Features] = dataclasses.field(default_factory=dict)  # by structure type
    late: dict[str, int] = dataclasses.field(default_factory=dict)  # by extension, the lowest minor version


@dataclasses.dataclass
class Choices:
    needs: dict[str, list[str]] = dataclasses.field(default_factory=dict)  # by an item's name
    used: set[str] = dataclasses.field(default_factory=set)
    unused: set[str] = dataclasses.field(default_factory=set)
    late: dict[str, int] = dataclasses.field(default_factory=dict)


def spelt_out(need: str) -> str:
    need = re.sub(r"(^|\+)1\.(\d)", r"\1VK_VERSION_1_\2", need)
    return re.sub(r"(^|\+)(?!VK_)([A-Z]+_)", r"\1VK_\2", need)


def shortened(need: str) -> str:
    return re.sub(r"(^|\+)VK_", r"\1", need.replace("VK_VERSION_1_", "1."))


def rows_of(text: str) -> Iterator[tuple[list[str], list[str]]]:
    """The words before and after each row's colon."""
    for line in filter(str.strip, re.sub(r"#.*", "", text).replace("\n  ", " ").splitlines()):
        left, _, right = line.partition(":")
        yield left.split(), right.split()


def numbered(words: list[str]) -> Iterator[tuple[int, str]]:
    value, doubles = 0, False
    for word in words:
        if re.fullmatch(r"-?\d+|0x[0-9a-f]+", word):
            value, doubles = int(word, 0), word.startswith("0x")
        else:
            yield value, word
            value += value if doubles else 1


def minor_of(version: str) -> int:
    return NEVER if version == "never" else int(version.removeprefix("1."))


def read_facts(text: str | None = None) -> Facts:
    facts, section = Facts(), ""
    for left, right in rows_of((FOLDER / "facts.txt").read_text() if text is None else text):
        if left[0].startswith("["):
            section, _, prefix = " ".join(left).strip("[]").partition(" ")
            facts.prefixes[section] = prefix
        elif not section:
            facts.release = int(right[0])
        elif section == "Features":
            facts.features[int(left[0])] = Features([spelt_out(name) for name in left[1:]], right)
        elif section == "Extensions":
            facts.late.update({spelt_out(name): minor_of(left[0]) for name in right})
        else:
            for value, short_name in numbered(left):
                name = facts.prefixes[section] + short_name
                key: int | str = name if section == "SpirvExtension" else value
                facts.items[section, key] = Item(name, [spelt_out(need) for need in right])
    return facts


def read_choices() -> Choices:
    choices = Choices()
    for left, right in rows_of((FOLDER / "needs.txt").read_text()):
        match left:
            case ["used"]:
                choices.used.update(right)
            case ["unused"]:
                choices.unused.update(right)
            case ["extensions", version]:
                choices.late.update(dict.fromkeys(right, minor_of(version)))
            case names:
                choices.needs.update(dict.fromkeys(names, right))
    return choices
