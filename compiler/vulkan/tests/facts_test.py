"""Holds facts.txt against each registry that can be found: facts_test.py PREFIX."""
import pathlib
import re
import sys
import unittest

import check_facts
from facts import FOLDER, Facts, read_choices, read_facts
from vk_xml import Registry

PREFIX = sys.argv[1]
REGISTRY = Registry(pathlib.Path(PREFIX))
TEXT = (FOLDER / "facts.txt").read_text()


def missing(facts: Facts) -> list[str]:
    return check_facts.missing_rows(REGISTRY, facts, read_choices())


class FactsTest(unittest.TestCase):
    def test_every_registry_agrees(self) -> None:
        self.assertEqual(check_facts.main([PREFIX]), 0, "put the rows above in compiler/vulkan/facts.txt")

    def test_a_mistake_shows_the_right_row(self) -> None:
        for right, wrong, shown in [
                ("10 Float64: shaderFloat64\n", "", "10 Float64: shaderFloat64"),
                ("0 FILL LINE POINT:", "0 FILL POINT LINE:", "1 LINE POINT: 1.0"),
                ("0x800 LIBRARY_BIT_KHR", "0x1000 LIBRARY_BIT_KHR", "0x800 LIBRARY_BIT_KHR: KHR_pipeline_library"),
                ("\nKHR_ray_query:", "\nKHR_ray_quarry:", "KHR_ray_query: KHR_ray_query"),
                (": transformFeedback geometryStreams", ": geometryStreams transformFeedback",
                 "1000028000 EXT_transform_feedback: transformFeedback geometryStreams")]:
            self.assertIn(right, TEXT)
            self.assertIn(shown, missing(read_facts(TEXT.replace(right, wrong))))

    def test_the_rows_that_are_shown_bring_a_table_up_to_date(self) -> None:
        headings = "".join(re.findall(r"^\[.*\n", TEXT, re.MULTILINE))
        rows = missing(read_facts(headings))
        self.assertGreater(len(rows), 400)
        text = headings + "\n".join(rows)
        self.assertEqual(missing(read_facts(text)), [])
        for right, wrong in [("10 Float64: shaderFloat64", "10 Float64: shaderInt64"),
                             ("1000348013 KHR_ray_query: rayQuery\n", ""), (" KHR_swapchain_mutable_format", "")]:
            self.assertNotEqual(missing(read_facts(text.replace(right, wrong))), [], right)

    def test_a_wrong_declaration_is_named(self) -> None:
        right = "struct VkRect2D { VkOffset2D offset; VkExtent2D extent; }; VK_FILTER_LINEAR = 1;" \
                "struct VkSpecializationMapEntry { uint32_t constantID, offset; size_t size; };"
        self.assertEqual(check_facts.wrong_additions(REGISTRY, right, False), [])
        for old, new in [("constantID, offset", "offset, constantID"), ("size_t", "uint32_t"), ("= 1", "= 2"),
                         ("VkExtent2D extent", "VkExtent2D* extent"), ("VkRect2D", "VkRect9D")]:
            self.assertEqual(len(check_facts.wrong_additions(REGISTRY, right.replace(old, new), False)), 1, new)

    def test_each_feature_that_is_asked_for_can_be_had(self) -> None:
        facts, choices = read_facts(), read_choices()
        needs = [need for item in facts.items.values() for need in choices.needs.get(item.name, item.needs)]
        for source in FOLDER.glob("*.cpp"):
            needs += re.findall(r'(?:require_feature|has|switch_off)\("(\w+)"', source.read_text())
        asked = {name for need in needs for name in need.split("+") if name[0].islower()} | choices.used
        properties = {name for name in asked if re.match("shader(SignedZero|Denorm|RoundingMode)", name)}
        members = {name for features in facts.features.values() for name in features.members}
        self.assertEqual(asked - properties - members - choices.unused, set())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
