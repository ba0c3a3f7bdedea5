"use strict";

// A key presses the control that names it in aria-keyshortcuts.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.closest("input, select, textarea");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = CSS.escape(event.key.toLowerCase());
  const control = document.querySelector(`[aria-keyshortcuts="${key}"]`);
  if (control) {
    event.preventDefault();
    control.click();
  }
});

// htmx leaves the page as it is when a request fails, so say that it did.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const notice = document.getElementById("request-failed");
  const reasons = {
    0: "The server cannot be reached. Check the connection, then try again.",
    401: "You are signed out. Load the page again to sign in.",
    403: "The server refused it. Load the page again.",
  };
  const outcome = detail.requestConfig.verb === "get" ? "" : "That was not saved. ";
  const reason = reasons[detail.xhr.status] ?? "The server had a fault. Try again.";
  notice.hidden = Boolean(detail.successful);
  notice.textContent = notice.hidden ? "" : outcome + reason;
});

// Leaving a page aborts its requests, and that is no failure.
document.addEventListener("htmx:sendAbort", () => {
  document.getElementById("request-failed").hidden = true;
});
