"""What an installed vk.xml and SPIR-V grammar say, in the terms of facts.py. No build reads them."""
import collections
import functools
import json
import pathlib
import re
import xml.etree.ElementTree as ET
from typing import Any

from facts import NEVER, Features, Item, Key

VK_XML = "share/vulkan/registry/vk.xml"
GRAMMAR = "include/spirv/unified1/spirv.core.grammar.json"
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
VERSIONS = [f"VK_VERSION_1_{minor}" for minor in range(10)]
# Those that instance.cpp enables and device extensions depend on.
INSTANCE_EXTENSIONS = ["VK_KHR_device_group_creation", "VK_KHR_get_physical_device_properties2"]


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


def is_summary(structure_type: int) -> bool:
    """A version's own feature structure, which repeats those of its extensions."""
    return 0 < structure_type < 1000


def members_of(struct: ET.Element) -> list[ET.Element]:
    return [member for member in struct.iter("member") if for_vulkan(member)]


class Registry:
    def __init__(self, prefix: pathlib.Path) -> None:
        self.root = ET.parse(prefix / VK_XML).getroot()
        self.release = next(int(name.tail or "") for node in self.root.iter("type") for name in node.findall("name")
                            if name.text == "VK_HEADER_VERSION" and for_vulkan(node))
        self.extensions = {node.attrib["name"]: node for node in self.root.iter("extension") if for_vulkan(node)}
        self.structs = {node.attrib["name"]: node for node in self.root.iter("type")
                        if node.get("category") in ("struct", "union")}
        self.values: dict[str, int] = {}  # of every enumerator
        self.keys: dict[str, Key] = {}  # by name, aliases included
        self.items: dict[Key, Item] = {}
        self.read_enumerators()
        self.features = self.read_features()
        self.read_spirv(json.loads((prefix / GRAMMAR).read_text(encoding="utf-8")))

    def add(self, key: Key, name: str, needs: list[str]) -> None:
        self.keys[name] = key
        item = self.items.setdefault(key, Item(name, []))
        # The 64-bit twin of an older pipeline flag does not repeat what that one needs.
        if "_CREATE_2_" in item.name and "_CREATE_2_" not in name:
            item = self.items[key] = Item(name, [])
        if ("_CREATE_2_" in item.name) == ("_CREATE_2_" in name):
            item.needs = list(dict.fromkeys(item.needs + needs))

    def read_enumerators(self) -> None:
        found = [(group.attrib["name"], node, "0", "VK_VERSION_1_0")
                 for group in self.root.iter("enums") for node in group.iter("enum") if "type" in group.attrib
                 and group.attrib["type"] != "constants"]
        for provider in [*filter(for_vulkan, self.root.findall("feature")), *self.extensions.values()]:
            found += [(node.attrib["extends"], node, provider.get("number", "0"), version_name(provider.attrib["name"]))
                      for node in provider.findall("require/enum[@extends]") if for_vulkan(node)]
        for group, node, number, source in sorted(found, key=lambda entry: "alias" in entry[1].attrib):
            value = self.values.get(node.get("alias", ""), enumerator_value(node, number))
            if value is None:
                continue
            self.values[node.attrib["name"]] = value
            if group in KINDS:
                self.add((KINDS[group], value), node.attrib["name"], [] if group == "VkResult" else [source])

    def read_features(self) -> dict[int, Features]:
        def names(struct: ET.Element) -> list[str]:
            return [member.findtext("name", "") for member in members_of(struct)]

        found = {0: Features(["VK_VERSION_1_0"], names(self.structs["VkPhysicalDeviceFeatures"]))}
        for struct in self.structs.values():
            if "VkPhysicalDeviceFeatures2" not in struct.get("structextends", "").split(","):
                continue
            if key := self.keys.get(members_of(struct)[0].get("values", "")):
                found[int(key[1])] = Features(self.items[key].needs, names(struct)[2:])
        return found

    def read_spirv(self, grammar: dict[str, list[dict[str, Any]]]) -> None:
        owners = collections.Counter(member for number, features in self.features.items()
                                     if not is_summary(number) for member in features.members)

        def needs_of(node: ET.Element) -> list[str]:
            needs = []
            for enable in node.iter("enable"):
                value = enable.get("value", "VK_TRUE")
                member = enable.get("feature") or (enable.get("member") if value == "VK_TRUE" else value)
                if not member:
                    needs.append(version_name(enable.get("version") or enable.attrib["extension"]))
                elif owners[member] > 1:  # Only the extension tells which feature of that name is meant.
                    needs += [f"{member}+{version_name(name)}" for name in enable.attrib["requires"].split(",")]
                else:
                    needs.append(member)
            return needs

        numbers = {name: entry["value"] for kind in grammar["operand_kinds"] if kind["kind"] == "Capability"
                   for entry in kind["enumerants"] for name in [entry["enumerant"], *entry.get("aliases", [])]}
        for node in self.root.iter("spirvcapability"):
            if node.attrib["name"] in numbers:
                self.add(("Capability", numbers[node.attrib["name"]]), node.attrib["name"], needs_of(node))
        for node in self.root.iter("spirvextension"):
            self.add(("SpirvExtension", node.attrib["name"]), node.attrib["name"], needs_of(node))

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
