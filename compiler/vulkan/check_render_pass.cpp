#include <optional>

#include "compiler/vulkan/check.h"

// The two versions of a render pass have members of the same names, and the second adds chains and view masks.
namespace fossilstat::vulkan {
namespace {

template <class Part>
void check_extensions_of(const Support& support, const Part& part) {
  if constexpr (requires { part.pNext; }) check_chain(support, part.pNext);
  if constexpr (requires { part.viewMask; }) check_view_mask(support, part.viewMask);
}

// `use` is what the attachments' formats must allow; input attachments have none of their own.
template <class Pass, class Reference>
void check_references(const Support& support, const Pass& pass, std::span<const Reference> references,
                      std::optional<VkFormatFeatureFlagBits> use) {
  for (const Reference& reference : references) {
    if (reference.attachment == VK_ATTACHMENT_UNUSED) continue;
    support.require(Kind::ImageLayout, reference.layout);
    if (use) support.require_format(pass.pAttachments[reference.attachment].format, *use);
    check_extensions_of(support, reference);
  }
}

template <class Pass, class Subpass>
void check_subpass(const Support& support, const Pass& pass, const Subpass& subpass) {
  support.require_flags(Kind::SubpassFlag, subpass.flags);
  require_at_most(subpass.colorAttachmentCount, support.limits.core.maxColorAttachments, "maxColorAttachments");
  check_references(support, pass, elements(subpass.pInputAttachments, subpass.inputAttachmentCount), std::nullopt);
  for (const auto* colours : {subpass.pColorAttachments, subpass.pResolveAttachments}) {
    check_references(support, pass, elements(colours, subpass.colorAttachmentCount),
                     VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT);
  }
  check_references(support, pass, elements(subpass.pDepthStencilAttachment, 1),
                   VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT);
  check_extensions_of(support, subpass);
}

template <class Pass>
void check_either_render_pass(const Support& support, const Pass& pass) {
  support.require_flags(Kind::RenderPassFlag, pass.flags);
  check_extensions_of(support, pass);
  for (const auto& attachment : elements(pass.pAttachments, pass.attachmentCount)) {
    support.require(Kind::Format, attachment.format);
    for (const auto op : {attachment.loadOp, attachment.stencilLoadOp}) support.require(Kind::LoadOp, op);
    for (const auto op : {attachment.storeOp, attachment.stencilStoreOp}) support.require(Kind::StoreOp, op);
    for (const VkImageLayout layout : {attachment.initialLayout, attachment.finalLayout}) {
      // Nearly every application presents, and no compiler cares, so this one does without its extension.
      if (layout != VK_IMAGE_LAYOUT_PRESENT_SRC_KHR) support.require(Kind::ImageLayout, layout);
    }
    check_extensions_of(support, attachment);
  }
  for (const auto& subpass : elements(pass.pSubpasses, pass.subpassCount)) check_subpass(support, pass, subpass);
  for (const auto& dependency : elements(pass.pDependencies, pass.dependencyCount)) {
    support.require_flags(Kind::DependencyFlag, dependency.dependencyFlags);
    check_extensions_of(support, dependency);
  }
}

}  // namespace

void check_render_pass(const Support& support, const VkRenderPassCreateInfo& info) {
  check_either_render_pass(support, info);
}

void check_render_pass(const Support& support, const VkRenderPassCreateInfo2& info) {
  support.require("VK_VERSION_1_2 VK_KHR_create_renderpass2", "vkCreateRenderPass2");
  check_either_render_pass(support, info);
}

}  // namespace fossilstat::vulkan
