"use strict";

// The second press or click of a double one must not decide what the first has just brought up.
const holdDecisions = (() => {
  let timer;
  return (milliseconds) => {
    const { dataset } = document.documentElement;
    dataset.justShown = "";
    clearTimeout(timer);
    timer = setTimeout(() => delete dataset.justShown, milliseconds);
  };
})();

// A key presses the control that names it in aria-keyshortcuts, or goes to its text box.
{
  const JUST_SHOWN_MS = 500;
  const TEXT_BOXES = "input:not([type=checkbox], [type=radio]), select, textarea";

  function controlFor(key) {
    const reachable = document.querySelector(":popover-open, dialog[open]") ?? document;
    const subject = document.querySelector("[data-row]:checked") ? "ticked" : "shown";
    const named = reachable.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}"]`);
    return [...named].find((each) => each.checkVisibility() && (each.dataset.actsOn ?? subject) === subject);
  }

  document.addEventListener("keydown", (event) => {
    if (event.target.matches(TEXT_BOXES)) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = controlFor(event.key);
    if (!control) return;
    event.preventDefault();
    if ("decides" in control.dataset && document.querySelector("[data-just-shown], form.htmx-request")) return;
    control.matches(TEXT_BOXES) ? control.focus() : control.click();
  });

  holdDecisions(JUST_SHOWN_MS);
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target.id === "page") holdDecisions(JUST_SHOWN_MS);
  });
}
