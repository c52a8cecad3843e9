#!/usr/bin/env python3
"""Write the tables of registry.h: registry.py VK_XML SPIRV_GRAMMAR NEEDS OUTPUT."""
import dataclasses
import functools
import json
import pathlib
import re
import sys
import xml.etree.ElementTree as ET

# Each enumeration that a pipeline is checked against, and the Kind that it becomes.
KINDS = {
    "VkAttachmentLoadOp": "LoadOp",
    "VkAttachmentStoreOp": "StoreOp",
    "VkBlendFactor": "BlendFactor",
    "VkBlendOp": "BlendOp",
    "VkBorderColor": "BorderColor",
    "VkDependencyFlagBits": "DependencyFlag",
    "VkDescriptorBindingFlagBits": "BindingFlag",
    "VkDescriptorSetLayoutCreateFlagBits": "SetLayoutFlag",
    "VkDescriptorType": "DescriptorType",
    "VkDynamicState": "DynamicState",
    "VkFilter": "Filter",
    "VkFormat": "Format",
    "VkImageLayout": "ImageLayout",
    "VkPipelineColorBlendStateCreateFlagBits": "BlendFlag",
    "VkPipelineCreateFlagBits": "PipelineFlag",
    "VkPipelineCreateFlagBits2": "PipelineFlag",
    "VkPipelineDepthStencilStateCreateFlagBits": "DepthStencilFlag",
    "VkPipelineLayoutCreateFlagBits": "PipelineLayoutFlag",
    "VkPipelineShaderStageCreateFlagBits": "StageFlag",
    "VkPolygonMode": "PolygonMode",
    "VkPrimitiveTopology": "Topology",
    "VkRenderPassCreateFlagBits": "RenderPassFlag",
    "VkResult": "Result",
    "VkSamplerAddressMode": "AddressMode",
    "VkSamplerCreateFlagBits": "SamplerFlag",
    "VkShaderStageFlagBits": "Stage",
    "VkStructureType": "Structure",
    "VkSubpassDescriptionFlagBits": "SubpassFlag",
}
# Structures that extend one of these can occur in a capture.
CAPTURED = re.compile(r"Pipeline|Sampler|DescriptorSetLayoutCreate|ShaderModule|RenderPassCreate|Subpass|Attachment")
VERSIONS = [f"VK_VERSION_1_{minor}" for minor in range(5)]
# Those that instance.cpp enables and device extensions depend on.
INSTANCE_EXTENSIONS = ["VK_KHR_device_group_creation", "VK_KHR_get_physical_device_properties2"]
NEVER = 99


@dataclasses.dataclass
class Item:
    kind: str
    value: int
    name: str
    needs: list[str]  # alternatives


def for_vulkan(node: ET.Element) -> bool:
    return "vulkan" in node.get("api", node.get("supported", "vulkan")).split(",")


def version_name(name: str) -> str:
    return re.sub(r"VK_(API|BASE|COMPUTE|GRAPHICS)_VERSION", "VK_VERSION", name)


def enumerator_value(node: ET.Element, extension_number: str) -> int | None:
    if "bitpos" in node.attrib:
        return 1 << int(node.attrib["bitpos"])
    if "offset" in node.attrib:
        block = int(node.get("extnumber", extension_number)) - 1
        return (1_000_000_000 + 1000 * block + int(node.attrib["offset"])) * (-1 if node.get("dir") else 1)
    return int(node.attrib["value"], 0) if "value" in node.attrib else None


class Registry:
    def __init__(self, root: ET.Element) -> None:
        self.root = root
        self.extensions = {node.attrib["name"]: node for node in root.iter("extension") if for_vulkan(node)}
        self.structs = {node.attrib["name"]: node for node in root.iter("type") if node.get("category") == "struct"}
        self.items: dict[str, Item] = {}  # by name, aliases included
        self.read_enumerators()

    def read_enumerators(self) -> None:
        for group in self.root.iter("enums"):
            for node in group.iter("enum"):
                self.add_enumerator(group.attrib["name"], node, "0", "VK_VERSION_1_0")
        providers = [*filter(for_vulkan, self.root.findall("feature")), *self.extensions.values()]
        for aliases in (False, True):
            for provider in providers:
                for node in provider.findall("require/enum[@extends]"):
                    if for_vulkan(node) and ("alias" in node.attrib) == aliases:
                        self.add_enumerator(node.attrib["extends"], node, provider.get("number", "0"),
                                            version_name(provider.attrib["name"]))

    def add_enumerator(self, group: str, node: ET.Element, number: str, provider: str) -> None:
        if group not in KINDS:
            return
        name, value = node.attrib["name"], enumerator_value(node, number)
        if value is None and node.get("alias") not in self.items:
            return
        item = self.items[node.attrib["alias"]] if value is None else Item(KINDS[group], value, name, [])
        item = self.items.setdefault(name, item)
        if provider not in item.needs:
            item.needs.append(provider)

    def structure_type(self, struct: ET.Element) -> Item | None:
        return self.items.get(next((member.get("values", "") for member in struct.iter("member")), ""))

    def drop_uncaptured_structures(self) -> None:
        captured = [self.structure_type(struct) for struct in self.structs.values()
                    if CAPTURED.search(struct.get("structextends", ""))]
        names = {item.name for item in captured if item} | {"VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO"}
        self.items = {name: item for name, item in self.items.items() if item.kind != "Structure" or item.name in names}

    def feature_structures(self) -> dict[int, tuple[list[str], list[str]]]:
        """By structure type: what provides it, and its members."""
        found = {}
        for struct in self.structs.values():
            item = self.structure_type(struct)
            if item and "VkPhysicalDeviceFeatures2" in struct.get("structextends", "").split(","):
                members = [member.findtext("name", "") for member in struct.iter("member") if for_vulkan(member)]
                found[item.value] = (item.needs, members[2:])
        return found

    def core_features(self) -> list[str]:
        return [member.findtext("name", "") for member in self.structs["VkPhysicalDeviceFeatures"].iter("member")]

    @functools.cache
    def usable(self, name: str, minor: int) -> bool:
        """Whether a version or extension can be had by a Vulkan 1.minor application that opens no window."""
        if name in VERSIONS:
            return VERSIONS.index(name) <= minor
        if "::" in name or name not in self.extensions:
            return "::" in name
        node = self.extensions[name]
        if node.get("type") == "instance":
            return name in INSTANCE_EXTENSIONS or node.get("promotedto") in VERSIONS[:minor + 1]
        core = "VK_VERSION_" + node.get("requiresCore", "1.0").replace(".", "_")
        formula = node.get("depends") or "+".join([core, *filter(None, node.get("requires", "").split(","))])
        return self.holds(re.findall(r"[\w:]+|\S", formula), minor)

    def holds(self, tokens: list[str], minor: int) -> bool:
        """Consumes a formula, in which '+' and ',' bind equally, up to its closing bracket."""
        result, operator = True, "+"
        while tokens and (token := tokens.pop(0)) != ")":
            if token in "+,":
                operator = token
                continue
            value = self.holds(tokens, minor) if token == "(" else self.usable(token, minor)
            result = (result and value) if operator == "+" else (result or value)
        return result

    def late_extensions(self) -> dict[str, int]:
        """The device extensions that Vulkan 1.0 is not enough for, each with the minor version that is."""
        lowest = {name: next((minor for minor in range(len(VERSIONS)) if self.usable(name, minor)), NEVER)
                  for name, node in self.extensions.items() if node.get("type") == "device"}
        return {name: minor for name, minor in lowest.items() if minor > 0}


def spirv_needs(node: ET.Element) -> list[str]:
    needs = []
    for enable in node.iter("enable"):
        value = enable.get("value", "VK_TRUE")
        member = enable.get("feature") or (enable.get("member") if value == "VK_TRUE" else value)
        if member:
            needs += [f"{member}+{version_name(provider)}" for provider in enable.attrib["requires"].split(",")]
        else:
            needs.append(version_name(enable.get("version") or enable.attrib["extension"]))
    return needs


def add_spirv(registry: Registry, grammar_file: str) -> None:
    kinds = json.loads(pathlib.Path(grammar_file).read_text())["operand_kinds"]
    numbers = {name: entry["value"] for kind in kinds if kind["kind"] == "Capability" for entry in kind["enumerants"]
               for name in [entry["enumerant"], *entry.get("aliases", [])]}
    by_number: dict[int, Item] = {}
    for node in registry.root.iter("spirvcapability"):
        name = node.attrib["name"]
        if name in numbers:
            registry.items[name] = by_number.setdefault(numbers[name], Item("Capability", numbers[name], name, []))
            registry.items[name].needs += spirv_needs(node)
    for node in registry.root.iter("spirvextension"):
        registry.items[node.attrib["name"]] = Item("SpirvExtension", 0, node.attrib["name"], spirv_needs(node))


def apply_needs(path: str, items: dict[str, Item], features: dict[int, tuple[list[str], list[str]]],
                late: dict[str, int]) -> set[str]:
    """Returns the features that are said to be used."""
    used = set()
    text = re.sub(r"#.*", "", pathlib.Path(path).read_text()).replace("\n  ", " ")
    for line in filter(str.strip, text.splitlines()):
        subject, needs = (part.split() for part in line.split(":"))
        match subject:
            case ["features", number, *providers]:
                features.setdefault(int(number), (providers, needs))
            case ["extensions", version]:
                late.update({name: VERSIONS.index(version) for name in needs if name not in late})
            case ["successors", old]:
                for names in [item.needs for item in items.values()] + [entry[0] for entry in features.values()]:
                    names += [name.replace(old, new) for name in names if old in name.split("+") for new in needs
                              if name.replace(old, new) not in names]
            case ["used"]:
                used.update(needs)
            case ["SpirvExtension", name]:
                items.setdefault(name, Item("SpirvExtension", 0, name, needs))
            case [kind, number, name] if number[0].isdigit():
                value = int(number, 0)
                same = [item for item in items.values() if (item.kind, item.value) == (kind, value)]
                for item in same or [items.setdefault(name, Item(kind, value, name, []))]:
                    item.needs = needs
            case names:
                for name in names:
                    items[name].needs = needs
    return used


def require_dynamic_state_features(items: dict[str, Item], members: list[str]) -> None:
    """VK_EXT_extended_dynamic_state3 has a feature for each of its states, named after it."""
    by_letters = {member.removeprefix("extendedDynamicState3").lower(): member for member in members}
    for item in items.values():
        if item.kind == "DynamicState" and "VK_EXT_extended_dynamic_state3" in item.needs:
            item.needs = [by_letters["".join(item.name.split("_")[3:-1]).lower()]]


def table(declaration: str, rows: list[str]) -> str:
    return f"constexpr {declaration}[] = {{\n" + "".join(f"    {{{row}}},\n" for row in rows) + "};\n"


def main(vk_xml: str, grammar_file: str, needs_file: str, output: str) -> None:
    registry = Registry(ET.parse(vk_xml).getroot())
    features, late = registry.feature_structures(), registry.late_extensions()
    dynamic_state3 = registry.items["VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT"]
    require_dynamic_state_features(registry.items, features[dynamic_state3.value][1])
    registry.drop_uncaptured_structures()
    add_spirv(registry, grammar_file)
    used = apply_needs(needs_file, registry.items, features, late)
    used |= {name for item in registry.items.values() for need in item.needs for name in need.split("+")}
    features = {number: (providers, members) for number, (providers, members) in features.items()
                if (used - set(VERSIONS)).intersection(providers + members)}

    distinct: dict[tuple[str, int, str], Item] = {}
    # The 64-bit twin of an older pipeline flag does not repeat what that one needs.
    for item in sorted(registry.items.values(), key=lambda item: "_CREATE_2_" in item.name):
        distinct.setdefault((item.kind, item.value, item.name if item.kind == "SpirvExtension" else ""), item)
    pathlib.Path(output).write_text(
        table("Item registry_items", [
            f'Kind::{item.kind}, {item.value}, "{item.name}", "{" ".join(item.needs)}"'
            for _, item in sorted(distinct.items())])
        + table("FeatureStructure registry_features", [
            f'{number}, "{" ".join(providers)}", "{" ".join(members)}"'
            for number, (providers, members) in sorted(features.items())])
        + table("LateExtension registry_late_extensions", [f'"{name}", {late[name]}' for name in sorted(late)])
        + f'constexpr std::string_view registry_core_features = "{" ".join(registry.core_features())}";\n')


if __name__ == "__main__":
    main(*sys.argv[1:])
