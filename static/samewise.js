"use strict";

document.addEventListener("input", ({ target }) => {
  const { ticks, unticks } = target.dataset;
  for (const box of target.form?.elements ?? []) {
    if (box.name === ticks) box.checked = target.checked;
    if (box.name === unticks) box.checked = false;
  }
  if (target.type === "range") target.nextElementSibling.value = target.valueAsNumber.toFixed(2);
});

// Choosing or dropping files is the whole of the first step, so it sends their form.
document.addEventListener("change", ({ target }) => {
  if (!("sends" in target.dataset && target.files.length)) return;
  target.form.dataset.sent = "";
  target.form.requestSubmit();
});
addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[data-sent]")) {
    delete form.dataset.sent;
    form.reset();
  }
});

// A preview is drawn again without its fields, which may be in use, so it brings their new hints.
document.addEventListener("htmx:afterSettle", () => {
  for (const hint of document.querySelectorAll("[data-hint-for]")) {
    document.getElementById(hint.dataset.hintFor).placeholder = hint.textContent;
  }
});

// On a phone the sections are one row that scrolls, and the open one may lie beyond its edge.
{
  const open = document.querySelector(".sections [aria-current]");
  open?.closest(".sections").scrollTo({ left: open.offsetLeft - open.offsetWidth / 2 });
}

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
