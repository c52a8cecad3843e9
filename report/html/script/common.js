"use strict";

// Buttons that copy. One of the class "copy" takes the text of the element before it.

async function copyText(text, button) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page that is served without TLS has no navigator.clipboard.
    const field = Object.assign(document.createElement("textarea"), { value: text });
    button.after(field);
    field.select();
    copied = document.execCommand("copy");
    field.remove();
    button.focus();
  }
  button.dataset.label ??= button.textContent;
  button.ariaLive = "polite";
  button.textContent = copied ? "Copied" : "Not copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLElement && target.matches("button.copy")) {
    copyText(target.previousElementSibling.textContent, target);
  }
});
