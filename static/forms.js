"use strict";

// What a person has typed outlasts the page: when a job's end redraws it, when another of its forms
// is sent, when a refusal comes back to it, and after Back.
{
  const STORAGE_KEY = "typed before the last submission";
  const isVersion = ({ name, type }) => type === "hidden" && /^(version|fingerprint|replacing|confirm)/.test(name);
  const isTickable = ({ type }) => type === "checkbox" || type === "radio";
  const isShown = ({ name, type }) => name && !["hidden", "submit", "button", "fieldset"].includes(type);
  const valueOf = (field) => (isTickable(field) ? field.checked : field.value);

  function savedValueOf(field) {
    if (!field.options) return isTickable(field) ? field.defaultChecked : field.defaultValue;
    return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value ?? "";
  }

  // A form's hidden fields say what it is about, so that nothing moves to another record's form.
  function fieldsOf(form) {
    const isOwn = (each) => !isVersion(each) && !["csrfmiddlewaretoken", "submission"].includes(each.name);
    const about = [...form.querySelectorAll("[type=hidden]")].filter(isOwn).map(({ value }) => value);
    const keyOf = (field) => JSON.stringify([form.getAttribute("action"), about, field.name, isTickable(field) && field.value]);
    return [...form.elements].filter(isShown).map((field) => [keyOf(field), field]);
  }

  const allFields = () => [...document.querySelectorAll("main form:not(#editor)")].flatMap(fieldsOf);

  // The answer to a refused post shows what was typed as though it were saved.
  const isEchoed = ({ form }) => form.closest("[data-posted]") && !form.hasAttribute("action");
  const isTyped = (field) => valueOf(field) !== savedValueOf(field) || isEchoed(field);

  const described = ([key, field]) => ({
    key,
    value: valueOf(field),
    saved: savedValueOf(field),
    versions: [...field.form.elements].filter(isVersion).map(({ name, value }) => [name, value]),
  });

  function setHidden(form, entries) {
    for (const [name, value] of entries) form.elements[name]?.setAttribute("value", value);
  }

  function restore(typed, { isWarned }) {
    const fields = new Map(allFields());
    for (const { key, value, saved, versions, files } of typed) {
      const field = fields.get(key);
      if (!field) continue;
      // If someone has changed this very field, saving must still tell of it.
      if (!isWarned && saved !== savedValueOf(field)) setHidden(field.form, versions);
      Object.assign(field, files ? { files } : isTickable(field) ? { checked: value } : { value });
      if (value) field.closest("details")?.setAttribute("open", "");
    }
  }

  // An editor's rows come and go, so the server draws its draft. A running job disables its fields.
  function draft() {
    const editor = document.querySelector("#editor[data-draft]");
    const fields = [...(editor?.elements ?? [])].filter((each) => isShown(each) || each.type === "hidden");
    if (editor?.dataset.draft !== "unsaved" && !fields.some((each) => isShown(each) && valueOf(each) !== savedValueOf(each))) return null;
    const values = { edit: [""] };
    for (const field of fields) {
      if (!field.disabled && (field.checked || !isTickable(field))) (values[field.name] ??= []).push(field.value);
    }
    return values;
  }

  const draw = (part, values) =>
    htmx.ajax(values ? "POST" : "GET", location.href, { target: part, select: part, swap: "outerHTML", values: values ?? {} });

  async function redraw() {
    const page = document.getElementById("page");
    let carry;
    page.addEventListener("htmx:beforeSwap", ({ target }) => {
      if (target !== page) return;
      const fields = allFields();
      const typed = fields.filter(([, field]) => isTyped(field)).map((each) => ({ ...described(each), files: each[1].files }));
      const [focusedKey, focused] = fields.find(([, field]) => field === document.activeElement) ?? [];
      const refusals = page.querySelectorAll("[data-refusal]");
      carry = () => {
        if (page.isConnected) return;
        document.querySelector("main").prepend(...refusals);
        restore(typed, { isWarned: false });
        const field = new Map(allFields()).get(focusedKey);
        field?.closest("details")?.setAttribute("open", "");
        field?.focus({ preventScroll: true });
        if (field && Number.isInteger(focused.selectionStart)) field.setSelectionRange(focused.selectionStart, focused.selectionEnd);
      };
    });
    await draw("#page", draft());
    carry?.();
  }

  // One at a time, since each starts from what the last has drawn. samewise.js reports a failure.
  let drawing = Promise.resolve();
  const inTurn = (work) => (drawing = drawing.then(work).catch(() => {}));
  // Once a job's bar has been drawn over, another redraw could only undo an edit made meanwhile.
  document.addEventListener("job-ended", ({ target: bar }) => inTurn(() => bar.isConnected && redraw()));

  // It is stored only until the next page loads, and never a password or a database's address.
  addEventListener("submit", ({ target: sent, defaultPrevented }) => {
    if (defaultPrevented || sent.getAttribute("method") !== "post") return;
    const isStorable = (field) => isTyped(field) && !["password", "file"].includes(field.type) && field.autocomplete !== "off";
    const fields = allFields().filter(([, field]) => isStorable(field));
    const kept = {
      path: location.pathname,
      sent: fields.filter(([, { form }]) => form === sent).map(described),
      others: fields.filter(([, { form }]) => form !== sent).map(described),
      draft: sent.matches("#editor") ? null : draft(),
    };
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
  });

  const kept = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  sessionStorage.removeItem(STORAGE_KEY);
  const refusal = document.querySelector("[data-refusal]");
  if (kept?.path === location.pathname) {
    restore(kept.others, { isWarned: false });
    if (refusal) restore(kept.sent, { isWarned: true });
    if (kept.draft) inTurn(() => draw("#editor", kept.draft));
  }

  // Back may fetch a page anew and put the old typing into it. Its old versions must come back too.
  const stampsOf = (form) => [...form.elements].filter((each) => isVersion(each) || each.name === "submission");
  document.addEventListener("change", ({ target }) => {
    const key = allFields().find(([, field]) => field === target)?.[0];
    const stamps = key && stampsOf(target.form).map(({ name, value }) => [name, value]);
    if (key) history.replaceState({ ...history.state, [key]: stamps }, "");
  });
  addEventListener("pageshow", ({ persisted }) => {
    for (const [key, field] of persisted ? [] : allFields()) {
      if (valueOf(field) !== savedValueOf(field)) setHidden(field.form, history.state?.[key] ?? []);
    }
  });

  function bringUp(fault) {
    if (!fault || fault.hasAttribute("tabindex")) return;
    if (!fault.form) fault.tabIndex = -1;
    fault.focus({ preventScroll: true });
    fault.scrollIntoView({ block: "center" });
  }

  const faults = "[aria-invalid=true], .error[role=alert]:not([hidden], .job-failure)";
  bringUp(refusal ?? document.querySelector(`[data-posted] :is(${faults})`));
  document.addEventListener("htmx:afterSettle", () => bringUp(document.querySelector("[data-refusal]")));
}

// The second click of a double click would cut off the first one's answer, or press the next page.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button:not([type=button], [hx-post])");
  if (event.detail > 1 && button?.form) event.preventDefault();
});
