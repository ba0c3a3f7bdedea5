"use strict";

document.addEventListener("input", ({ target }) => {
  const { ticks, unticks } = target.dataset;
  for (const box of target.form?.elements ?? []) {
    if (box.name === ticks) box.checked = target.checked;
    if (box.name === unticks) box.checked = false;
  }
  if (target.type === "range") target.nextElementSibling.value = target.valueAsNumber.toFixed(2);
});

// htmx leaves the page as it is when a request fails, so say that it did.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const notice = document.getElementById("request-failed");
  const reasons = {
    0: "The server cannot be reached. Check the connection, then try again.",
    401: "You are signed out. Load the page again to sign in.",
    403: "The server refused it. Load the page again.",
    409: "The project's results changed meanwhile. Try again.",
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
